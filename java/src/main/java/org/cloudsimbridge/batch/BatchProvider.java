package org.cloudsimbridge.batch;

import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.v1.BatchScenario;
import org.cloudsimbridge.v1.Setup;

/** Offers {@link Batches} to sessions. */
public final class BatchProvider implements EnvironmentProvider<BatchScenario> {
  @Override
  public String name() {
    return "batch";
  }

  @Override
  public Class<BatchScenario> scenarioType() {
    return BatchScenario.class;
  }

  @Override
  public Environment<?> open(BatchScenario scenario, Setup setup) {
    return new Batches(scenario, setup.getAction());
  }
}
