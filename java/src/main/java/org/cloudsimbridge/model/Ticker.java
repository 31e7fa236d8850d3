package org.cloudsimbridge.model;

import java.util.function.BooleanSupplier;
import org.cloudsimplus.core.CloudSimEntity;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.core.events.SimEvent;

/** Calls back at each interval, without ever making the simulation last longer. */
final class Ticker extends CloudSimEntity {
  private static final int TAG = 505_170;
  private static final double ROUNDING_S = 1e-6;

  private final double intervalS;
  private final BooleanSupplier wanted;
  private final Runnable tick;
  private double nextS;
  private double nextEventS;

  Ticker(Simulation simulation, double intervalS, BooleanSupplier wanted, Runnable tick) {
    super(simulation);
    this.intervalS = intervalS;
    this.wanted = wanted;
    this.tick = tick;
    nextS = intervalS;
  }

  /** The simulation calls this after the entities before it have had each instant's events. */
  @Override
  public void run(double untilS) {
    super.run(untilS);
    var simulation = getSimulation();
    double nowS = simulation.clock();
    if (nowS >= nextS - ROUNDING_S) {
      nextS = (Math.floor((nowS + ROUNDING_S) / intervalS) + 1) * intervalS;
      if (wanted.getAsBoolean()) {
        tick.run();
      }
    }
    // An event of our own goes only into a gap before one of the model's.
    if (simulation.isThereAnyFutureEvt(this::noteAsNext)
        && nextEventS > nextS + ROUNDING_S
        && wanted.getAsBoolean()) {
      schedule(nextS - nowS, TAG);
    }
  }

  @Override
  public void processEvent(SimEvent event) {
    // Its events only stop the clock.
  }

  @Override
  protected void startInternal() {
    // It needs no event to begin.
  }

  /** The events come in order, so a search that takes the first finds the next. */
  private boolean noteAsNext(SimEvent event) {
    nextEventS = event.getTime();
    return true;
  }
}
