package org.cloudsimbridge.bench;

import com.google.protobuf.ByteString;
import io.grpc.stub.StreamObserver;
import org.cloudsimbridge.session.Connection;
import org.cloudsimbridge.v1.AgentMessage;
import org.cloudsimbridge.v1.Outcome;
import org.cloudsimbridge.v1.SimulatorMessage;

/** A bare stream: it answers every message with the same payload, and simulates nothing. */
public final class Echo implements StreamObserver<AgentMessage> {
  private final Connection connection;
  private final SimulatorMessage answer;
  private StreamObserver<SimulatorMessage> agent;

  private Echo(Connection connection, int bytes) {
    this.connection = connection;
    var outcome = Outcome.newBuilder().addObservations(ByteString.copyFrom(new byte[bytes]));
    answer = SimulatorMessage.newBuilder().setOutcome(outcome).build();
  }

  public static void start(Connection connection, int bytes) {
    var echo = new Echo(connection, bytes);
    synchronized (echo) {
      echo.agent = connection.stub().session(echo);
      echo.agent.onNext(echo.answer);
    }
  }

  @Override
  public synchronized void onNext(AgentMessage message) {
    agent.onNext(answer);
  }

  @Override
  public void onError(Throwable problem) {
    onCompleted();
  }

  @Override
  public void onCompleted() {
    connection.channel().shutdownNow();
  }
}
