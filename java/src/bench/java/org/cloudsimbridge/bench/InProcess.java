package org.cloudsimbridge.bench;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.UnsafeByteOperations;
import java.util.List;
import org.cloudsimbridge.session.Batch;
import org.cloudsimbridge.session.Environments;
import org.cloudsimbridge.v1.Outcome;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Step;

/** Our simulator without gRPC: replayed inside the JVM, or stepped by one py4j call at a time. */
public final class InProcess {
  private final Batch<?> batch;
  private final Step reset;

  public InProcess(byte[] setup, byte[] reset) throws InvalidProtocolBufferException {
    batch = Batch.of(Setup.parseFrom(setup), Environments.find(""));
    this.reset = Step.parseFrom(reset);
  }

  /** Plays one episode of recorded actions, and returns the seconds that it took. */
  public double replay(List<byte[]> actions) {
    long began = System.nanoTime();
    reset();
    actions.forEach(this::advance);
    return (System.nanoTime() - began) / 1e9;
  }

  public void reset() {
    batch.accept(reset);
    batch.step();
  }

  /** Returns the state. */
  public byte[] step(byte[] action) {
    return advance(action).getObservations(0).toByteArray();
  }

  private Outcome advance(byte[] action) {
    batch.accept(Step.newBuilder().setAction(UnsafeByteOperations.unsafeWrap(action)).build());
    return batch.step();
  }
}
