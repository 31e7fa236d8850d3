package org.cloudsimbridge.placement;

import org.cloudsimbridge.v1.PlacementScenario;

/** A host's way on and off. While it boots or shuts down it is active, and serves nothing. */
final class PowerCycle {
  enum Phase {
    OFF,
    BOOTING,
    UP,
    STOPPING
  }

  private final double bootS;
  private final double shutdownS;
  private Phase phase = Phase.OFF;
  private double endS = Double.POSITIVE_INFINITY;

  PowerCycle(PlacementScenario scenario) {
    bootS = scenario.getBootS();
    shutdownS = scenario.getShutdownS();
  }

  Phase phase() {
    return phase;
  }

  /** When the phase ends by itself. */
  double endS() {
    return endS;
  }

  /** When it would serve, if it were asked to now. One that shuts down has to finish that first. */
  double readyS(double nowS) {
    return switch (phase) {
      case OFF -> nowS + bootS;
      case BOOTING -> endS;
      case UP -> nowS;
      case STOPPING -> endS + bootS;
    };
  }

  void wake(double nowS) {
    double readyS = readyS(nowS);
    enter(
        readyS > nowS ? Phase.BOOTING : Phase.UP,
        readyS > nowS ? readyS : Double.POSITIVE_INFINITY);
  }

  /** One that is still booting gives that up. */
  void stop(double nowS) {
    enter(
        shutdownS > 0 ? Phase.STOPPING : Phase.OFF,
        shutdownS > 0 ? nowS + shutdownS : Double.POSITIVE_INFINITY);
  }

  /** At once, and for good. */
  void set(boolean up) {
    enter(up ? Phase.UP : Phase.OFF, Double.POSITIVE_INFINITY);
  }

  private void enter(Phase next, double untilS) {
    phase = next;
    endS = untilS;
  }
}
