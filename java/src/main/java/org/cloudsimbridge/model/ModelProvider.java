package org.cloudsimbridge.model;

import java.util.List;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.EnvironmentProvider;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.session.Environments;
import org.cloudsimbridge.session.Server;
import org.cloudsimbridge.session.Session;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.ModelScenario;
import org.cloudsimbridge.v1.Setup;

/** Offers the model that a {@link Program} runs. */
public final class ModelProvider implements EnvironmentProvider<ModelScenario> {
  /** Runs the model's code for an episode, on a thread of its own, and then ends the episode. */
  interface Program {
    void launch(ModelEpisode episode);
  }

  private final Program program;

  /** For a simulator that has no model, and says so. */
  public ModelProvider() {
    this(
        episode -> episode.end("the server waits for a model; start one that calls Bridge.attach"));
  }

  private ModelProvider(Program program) {
    this.program = program;
  }

  /** Waits for the server, and offers it this model alone. */
  static Session serve(Program program) {
    return Session.start(Server.await(), new Environments(List.of(new ModelProvider(program))));
  }

  @Override
  public String name() {
    return "model";
  }

  @Override
  public Class<ModelScenario> scenarioType() {
    return ModelScenario.class;
  }

  @Override
  public Environment<?> open(ModelScenario scenario, Setup setup) {
    Require.positive("interval_s", scenario.getIntervalS());
    Require.range("vms", scenario.getVms(), 0, Limit.LIMIT_VMS_VALUE);
    return new ModelEnvironment(program, new Request(scenario, setup));
  }
}
