package org.cloudsimbridge.env;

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
  Datacenter datacenter();
}
