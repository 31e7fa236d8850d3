package org.cloudsimbridge.env;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.Map;
import org.cloudsimplus.datacenters.Datacenter;

/** One run of an environment. */
public interface Episode {
  /**
   * Reads the next action and leaves the simulation as it is.
   *
   * @throws IllegalArgumentException if the action is not valid
   */
  void accept(ByteBuffer action);

  /** Applies the accepted action, simulates up to the next decision, and returns the reward. */
  double step();

  boolean ended();

  /** The metrics of an episode that has ended. One with nothing to measure is null. */
  Map<String, Object> summary();

  /** The way to the live CloudSim Plus objects. */
  default Datacenter datacenter() {
    throw new UnsupportedOperationException("this environment cannot be inspected");
  }

  /** The scenario as the agent is to see it, or null if that is the one that it sent. */
  default Message scenario() {
    return null;
  }

  /** A checksum of each file that an episode which has ended has read, by its path. */
  default Map<String, String> inputs() {
    return Map.of();
  }

  /** Called when another takes its place or its session ends, whether or not it has ended. */
  default void close() {}
}
