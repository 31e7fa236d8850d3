package org.cloudsimbridge.session;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.protobuf.Any;
import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Logs;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.Beginning;
import org.cloudsimbridge.v1.Ending;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.LogChunk;
import org.cloudsimbridge.v1.Outcome;
import org.cloudsimbridge.v1.Reset;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Step;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.datacenters.Datacenter;

/** The episodes of one session, stepped together and spread over the cores. */
public final class Batch<E extends Episode> {
  private static final int LOG_CHUNK_CHARS = 1 << 16;
  private static final int SMALL_ACTION_BYTES = 1 << 12;
  private static final Gson JSON = new GsonBuilder().serializeNulls().create();

  private final Environment<E> environment;
  private final List<Observable<E>> observables;
  private final TensorSpec action;
  private final int actionBytes;
  private final List<Lane> lanes = new ArrayList<>();
  private final Blocks blocks; // the action and then the observations, each [envs, ...]
  private final ByteBuffer rewards; // [envs]

  /** One environment's place in the batch. */
  private final class Lane {
    final List<ByteBuffer> outputs = new ArrayList<>();
    E episode;
    Logs logs;
    Reset reset;
    boolean acts;

    /** Null unless its datacenter has been handed out. */
    Seal seal;

    IllegalArgumentException refusal;

    void accept(ByteBuffer actions, int env) {
      refusal = null;
      try {
        if (acts) {
          episode.accept(part(actions, env, actionBytes));
        }
      } catch (IllegalArgumentException problem) {
        refusal = problem;
      }
    }
  }

  public static Batch<?> of(Setup setup, Environments environments)
      throws InvalidProtocolBufferException {
    Require.count("the number of environments", setup.getEnvs(), Limit.LIMIT_ENVS);
    var environment = environments.open(setup);
    try {
      return new Batch<>(environment, setup);
    } catch (RuntimeException problem) {
      environment.close();
      throw problem;
    }
  }

  private Batch(Environment<E> environment, Setup setup) {
    this.environment = environment;
    int envs = setup.getEnvs();
    var offered = environment.observables();
    observables =
        setup.getObserveList().stream()
            .map(name -> find("observation", name, offered, Observable::spec))
            .toList();
    var actions = environment.actions();
    action =
        setup.getAction().isEmpty()
            ? actions.get(0)
            : find("action", setup.getAction(), actions, spec -> spec);
    long observedBytes = observables.stream().mapToLong(each -> Specs.bytes(each.spec())).sum();
    long messageBytes = envs * Math.max(observedBytes, Specs.bytes(action));
    Require.that(
        messageBytes <= Limit.LIMIT_MESSAGE_BYTES_VALUE,
        "a step would carry %,d bytes, past the limit of %,d; use fewer environments, or tables and host numbers in place of matrices"
            .formatted(messageBytes, Limit.LIMIT_MESSAGE_BYTES_VALUE));
    actionBytes = (int) Specs.bytes(action);
    rewards = ByteBuffer.allocate(envs * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (int env = 0; env < envs; env++) {
      lanes.add(new Lane());
    }
    var sizes = new ArrayList<>(List.of(envs * actionBytes));
    observables.forEach(each -> sizes.add(envs * (int) Specs.bytes(each.spec())));
    blocks = Blocks.of(sizes, setup.getMemory());
    for (int i = 1; i < sizes.size(); i++) {
      for (int env = 0; env < envs; env++) {
        lanes.get(env).outputs.add(part(blocks.buffers().get(i), env, sizes.get(i) / envs));
      }
    }
  }

  public org.cloudsimbridge.v1.Specs specs() {
    return org.cloudsimbridge.v1.Specs.newBuilder()
        .addAllObservations(observables.stream().map(Observable::spec).toList())
        .setAction(action)
        .addAllOffsets(blocks.offsets())
        .setModelVersion(environment.modelVersion())
        .setTimeLimited(environment.timeLimited())
        .build();
  }

  /**
   * Reads a step and simulates nothing, so that a refusal leaves every episode as it was.
   *
   * @throws IllegalArgumentException if the step is not valid
   */
  public void accept(Step step) {
    Require.that(blocks.shared() || !step.getActionShared(), "this session shares no memory");
    var actions =
        step.getActionShared()
            ? blocks.buffers().get(0)
            : step.getAction().asReadOnlyByteBuffer().slice();
    if (actions.hasRemaining() && actions.remaining() != lanes.size() * actionBytes) {
      throw new IllegalArgumentException(
          "the action has %d bytes; expected %d"
              .formatted(actions.remaining(), lanes.size() * actionBytes));
    }
    lanes.forEach(lane -> lane.reset = null);
    for (var reset : step.getResetsList()) {
      Require.range("the environment to reset", reset.getEnv(), 0, lanes.size() - 1);
      lanes.get(reset.getEnv()).reset = reset;
    }
    for (int env = 0; env < lanes.size(); env++) {
      var lane = lanes.get(env);
      Require.that(
          lane.episode != null || lane.reset != null,
          "the first step must reset every environment");
      lane.acts = actions.hasRemaining() && lane.reset == null && !lane.episode.ended();
    }
    var all = IntStream.range(0, lanes.size());
    boolean isLarge = lanes.size() > 1 && actionBytes > SMALL_ACTION_BYTES;
    (isLarge ? all.parallel() : all).forEach(env -> lanes.get(env).accept(actions, env));
    for (var lane : lanes) {
      if (lane.refusal != null) {
        throw lane.refusal;
      }
    }
  }

  /** Carries out the accepted step. The outcome shares buffers that the next step overwrites. */
  public Outcome step() {
    forEachLane(this::advance);
    var outcome = Outcome.newBuilder().setRewards(UnsafeByteOperations.unsafeWrap(rewards.array()));
    for (int i = 1; !blocks.shared() && i < blocks.buffers().size(); i++) {
      outcome.addObservations(UnsafeByteOperations.unsafeWrap(blocks.buffers().get(i).array()));
    }
    for (int env = 0; env < lanes.size(); env++) {
      var lane = lanes.get(env);
      if (lane.reset != null && lane.episode.scenario() != null) {
        outcome.addBeginnings(
            Beginning.newBuilder().setEnv(env).setScenario(Any.pack(lane.episode.scenario())));
      }
      boolean ended = (lane.acts || lane.reset != null) && lane.episode.ended();
      if (ended) {
        var summary = JSON.toJson(lane.episode.summary());
        outcome.addEndings(
            Ending.newBuilder()
                .setEnv(env)
                .setSummaryJson(summary)
                .putAllInputs(lane.episode.inputs()));
      }
      for (var log : lane.logs.all()) {
        if (ended || log.pendingChars() >= LOG_CHUNK_CHARS) {
          var rows = ByteString.copyFromUtf8(log.take());
          outcome.addLogs(LogChunk.newBuilder().setEnv(env).setName(log.name()).setCsv(rows));
        }
      }
    }
    return outcome.build();
  }

  Datacenter datacenter(int env) {
    var lane = lanes.get(env);
    if (lane.seal == null) {
      lane.seal = Seal.of(lane.episode.datacenter());
    }
    return lane.episode.datacenter();
  }

  void close() {
    lanes.stream().filter(lane -> lane.episode != null).forEach(lane -> lane.episode.close());
    environment.close();
  }

  private void advance(int env) {
    var lane = lanes.get(env);
    boolean sealed = lane.seal != null && lane.acts;
    if (sealed) {
      lane.seal.requireUnbroken(lane.episode.datacenter());
    }
    rewards.putDouble(env * Double.BYTES, lane.acts ? lane.episode.step() : 0);
    if (sealed) {
      lane.seal = Seal.of(lane.episode.datacenter());
    }
    if (lane.reset != null) {
      if (lane.episode != null) {
        lane.episode.close();
      }
      lane.seal = null;
      lane.logs = new Logs(lane.reset.getLogsList());
      var workload = new Tensors(lane.reset.getWorkloadList());
      lane.episode =
          environment.start(new Start(lane.reset.getSeed(), workload, action.getName(), lane.logs));
      lane.logs.requireAllOpen();
    }
    for (int i = 0; i < observables.size(); i++) {
      observables.get(i).writer().accept(lane.episode, lane.outputs.get(i).clear());
    }
  }

  private void forEachLane(IntConsumer work) {
    if (lanes.size() == 1) {
      work.accept(0);
    } else {
      IntStream.range(0, lanes.size()).parallel().forEach(work);
    }
  }

  private static ByteBuffer part(ByteBuffer block, int env, int bytes) {
    return block.slice(env * bytes, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static <T> T find(
      String kind, String name, List<T> offered, Function<T, TensorSpec> spec) {
    var names = offered.stream().map(spec).map(TensorSpec::getName).toList();
    Require.that(
        names.contains(name),
        "the agent asks for the %s \"%s\", but this scenario offers %s"
            .formatted(kind, name, String.join(", ", names)));
    return offered.get(names.indexOf(name));
  }
}
