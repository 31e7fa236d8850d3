package org.cloudsimbridge.dispatch;

import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimbridge.v1.Setup;

/** Offers {@link Dispatch} to sessions. */
public final class DispatchProvider implements EnvironmentProvider<DispatchScenario> {
  @Override
  public String name() {
    return "dispatch";
  }

  @Override
  public Class<DispatchScenario> scenarioType() {
    return DispatchScenario.class;
  }

  @Override
  public Environment<?> open(DispatchScenario scenario, Setup setup) {
    return new Dispatch(scenario);
  }
}
