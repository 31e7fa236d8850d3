package org.cloudsimbridge.model;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Logs;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.core.Simulation;

/** One run of a model's main method, which takes turns with the session. */
public final class ModelEpisode implements Episode {
  private static final long MODELS_SPIN_NS = 400_000;
  private static final long SESSIONS_SPIN_NS = 100_000;

  final Request request;

  private final long seed;
  private final Turns models;
  private final Turns sessions;
  private final List<Attachment> attachments = new CopyOnWriteArrayList<>();
  private final Results results;
  private volatile boolean over;
  private volatile String failure;
  private Map<String, String> inputs = Map.of();
  private Decider decider;
  private List<Tensor> tensors = List.of();
  private CsvLog log;
  private double rewarded;

  ModelEpisode(Request request, long seed) {
    this.request = request;
    this.seed = seed;
    // Several models that looked for their turns would take the cores from each other.
    int spins = request.setup().getEnvs() == 1 ? 1 : 0;
    models = new Turns(spins * MODELS_SPIN_NS);
    sessions = new Turns(spins * SESSIONS_SPIN_NS);
    results = new Results(attachments, request.scenario().getReward());
  }

  /** That of the model which calls. */
  public static ModelEpisode current() {
    return FreshLoader.callersEpisode().orElseGet(StartedByUser::episode);
  }

  public long seed() {
    return seed;
  }

  public synchronized Attachment attach(Simulation simulation) {
    for (var each : attachments) {
      if (each.simulation == simulation) {
        return each;
      }
    }
    if (simulation.clock() > 0) {
      throw new IllegalStateException("Bridge.attach must come before the simulation starts");
    }
    var attachment = new Attachment(this, simulation);
    attachments.add(attachment);
    return attachment;
  }

  /** On the model's thread: waits until the agent has given the decider its action. */
  void decide(Decider asking) {
    if (decider != asking) {
      adopt(asking);
    }
    if (!over) {
      results.decisions++;
      sessions.grant();
      models.await();
    }
    if (over) {
      throw new Abandoned();
    }
  }

  /** On the model's thread: ends the episode with this message. Throw what it returns. */
  Abandoned refuse(String message) {
    end(message);
    return new Abandoned();
  }

  Results results() {
    return results;
  }

  /** The model has returned, after reading these files. */
  void complete(Map<String, String> files) {
    inputs = files;
    end(
        attachments.isEmpty()
            ? "the model never called Bridge.attach(simulation)"
            : unmetRequest());
  }

  /** Only the first call counts. The message is null if all went well. */
  synchronized void end(String message) {
    if (!over) {
      failure = message;
      over = true;
      sessions.grant();
      models.grant();
    }
  }

  boolean isSimulating() {
    return attachments.stream().anyMatch(each -> each.simulation.isRunning());
  }

  void awaitTurn() {
    sessions.await();
    if (failure != null) {
      throw new IllegalArgumentException(failure);
    }
  }

  Decider decider() {
    return decider;
  }

  List<TensorSpec> specs() {
    return tensors.stream().map(Tensor::spec).toList();
  }

  void write(int tensor, ByteBuffer out) {
    tensors.get(tensor).writer().accept(out);
  }

  void logTo(Logs logs) {
    log = logs.open("cloudlets", Results.LOG_HEADER);
  }

  @Override
  public void accept(ByteBuffer action) {
    decider.accept(action);
  }

  @Override
  public double step() {
    models.grant();
    awaitTurn();
    double before = rewarded;
    rewarded = results.rewardSoFar(over);
    return rewarded - before;
  }

  @Override
  public boolean ended() {
    return over;
  }

  @Override
  public Map<String, Object> summary() {
    if (log != null) {
      results.writeCloudlets(log);
    }
    return results.summary();
  }

  @Override
  public Message scenario() {
    return decider == null ? null : decider.scenario();
  }

  @Override
  public Map<String, String> inputs() {
    return inputs;
  }

  @Override
  public void close() {
    end("the episode was given up");
  }

  /** A model may run several simulations in turn, if they look alike to the agent. */
  private synchronized void adopt(Decider next) {
    if (attachments.stream().filter(each -> each.simulation.isRunning()).count() > 1) {
      throw refuse(
          "the model runs several attached simulations at once; an agent can drive only one at a time");
    }
    var before = specs();
    var earlier = decider;
    decider = next;
    tensors = next.tensors();
    if (earlier != null
        && !(before.equals(specs()) && Objects.equals(earlier.scenario(), next.scenario()))) {
      throw refuse("the model's simulations have different hosts or VMs; attach only one of them");
    }
  }

  /** A result must not be credited to an agent that had no say in it. */
  private String unmetRequest() {
    var started = attachments.stream().filter(Attachment::hasStarted).findFirst();
    if (started.isEmpty()) {
      return "the model never started the simulation that it attached";
    }
    var unasked = started.get().decider();
    return results.decisions > 0 || unasked == null
        ? null
        : "the agent was never asked: " + unasked.whyNeverAsked();
  }
}
