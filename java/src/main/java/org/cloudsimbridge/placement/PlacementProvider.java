package org.cloudsimbridge.placement;

import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.Setup;

/** Offers {@link Placement} to sessions. */
public final class PlacementProvider implements EnvironmentProvider<PlacementScenario> {
  @Override
  public String name() {
    return "placement";
  }

  @Override
  public Class<PlacementScenario> scenarioType() {
    return PlacementScenario.class;
  }

  @Override
  public Environment<?> open(PlacementScenario scenario, Setup setup) {
    return new Placement(scenario, setup);
  }
}
