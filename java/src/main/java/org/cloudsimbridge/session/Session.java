package org.cloudsimbridge.session;

import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Status;
import io.grpc.stub.StreamObserver;
import java.util.concurrent.CompletableFuture;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.v1.AgentMessage;
import org.cloudsimbridge.v1.Hello;
import org.cloudsimbridge.v1.Protocol;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.SimulatorMessage;
import org.cloudsimbridge.v1.Step;
import org.cloudsimplus.datacenters.Datacenter;

/** The simulator's end of one stream: it answers each message of the agent with one of its own. */
public final class Session implements StreamObserver<AgentMessage> {
  private final Connection connection;
  private final Environments environments;
  private final CompletableFuture<String> failure = new CompletableFuture<>();
  private StreamObserver<SimulatorMessage> agent;
  private Batch<?> batch;

  private Session(Connection connection, Environments environments) {
    this.connection = connection;
    this.environments = environments;
  }

  /** Starts a session, which then runs on gRPC's threads until the agent ends it. */
  public static Session start(Connection connection, Environments environments) {
    var session = new Session(connection, environments);
    var hello =
        Hello.newBuilder()
            .setProtocolVersion(Protocol.PROTOCOL_VERSION_VALUE)
            .putAllVersions(Versions.all());
    synchronized (session) {
      session.agent = connection.stub().session(session);
      session.agent.onNext(SimulatorMessage.newBuilder().setHello(hello).build());
    }
    return session;
  }

  /** Completes at the end, with what went wrong, or null. */
  public CompletableFuture<String> ending() {
    return failure;
  }

  /** The live datacenter of one environment, for a look between steps. */
  public synchronized Datacenter datacenter(int env) {
    return batch.datacenter(env);
  }

  @Override
  public synchronized void onNext(AgentMessage message) {
    if (message.hasError()) {
      failure.complete(message.getError().getMessage());
      return;
    }
    var answer = SimulatorMessage.newBuilder();
    try {
      switch (message.getKindCase()) {
        case SETUP -> setUp(message.getSetup(), answer);
        case STEP -> step(message.getStep(), answer);
        default -> throw new IllegalArgumentException("the agent sent a message of no known kind");
      }
    } catch (InvalidProtocolBufferException | RuntimeException | Error problem) {
      drop();
      answer.getErrorBuilder().setMessage(describe(problem));
    }
    agent.onNext(answer.build());
  }

  @Override
  public void onError(Throwable problem) {
    var status = Status.fromThrowable(problem);
    end("the connection to the agent ended: " + status.getCode() + ", " + status.getDescription());
  }

  @Override
  public void onCompleted() {
    end(null);
  }

  private synchronized void end(String problem) {
    failure.complete(problem);
    drop();
    connection.channel().shutdownNow();
  }

  private void drop() {
    if (batch != null) {
      batch.close();
    }
    batch = null;
  }

  private void setUp(Setup setup, SimulatorMessage.Builder answer)
      throws InvalidProtocolBufferException {
    Require.that(
        setup.getProtocolVersion() == Protocol.PROTOCOL_VERSION_VALUE,
        "the agent speaks protocol version %d and the simulator version %d; install the same release on both sides"
            .formatted(setup.getProtocolVersion(), Protocol.PROTOCOL_VERSION_VALUE));
    drop();
    batch = Batch.of(setup, environments);
    answer.setSpecs(batch.specs());
  }

  private void step(Step step, SimulatorMessage.Builder answer) {
    Require.that(batch != null, "a Step needs a Setup before it");
    try {
      batch.accept(step);
    } catch (IllegalArgumentException refusal) {
      answer.getErrorBuilder().setMessage(refusal.getMessage()).setRecoverable(true);
      return;
    }
    answer.setOutcome(batch.step());
  }

  private static String describe(Throwable problem) {
    // A parallel stream wraps what one of its threads threw.
    var cause = problem.getCause() == null ? problem : problem.getCause();
    if (cause instanceof OutOfMemoryError) {
      return "the simulator ran out of memory; use fewer environments, or set JDK_JAVA_OPTIONS=-Xmx<size>";
    }
    return cause instanceof IllegalArgumentException
        ? cause.getMessage()
        : "the simulator failed: " + cause;
  }
}
