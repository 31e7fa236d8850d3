package org.cloudsimbridge.bench;

import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.core.CloudSimEntity;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.core.events.SimEvent;

/** Runs CloudSim Plus, with an entity that calls back at each decision. */
abstract class Stock extends CloudSimEntity {
  private static final int DECIDE = 1000;

  final DatacenterBroker broker;

  Stock() {
    super(simulation());
    broker = new DatacenterBrokerSimple((CloudSimPlus) getSimulation());
    broker.setShutdownWhenIdle(false);
  }

  /** Its one change is ours too: it does not format the clock for log lines that are off. */
  static CloudSimPlus simulation() {
    return new CloudSimPlus() {
      @Override
      public String clockStr() {
        return Long.toString((long) clock());
      }
    };
  }

  /** Makes a decision, and returns the time until the next, or a negative one after the last. */
  abstract double decide();

  /** Returns the seconds from {@code beganNs} to the end of the simulation. */
  final double finish(long beganNs) {
    getSimulation().start();
    return (System.nanoTime() - beganNs) / 1e9;
  }

  @Override
  protected final void startInternal() {
    schedule(1.0, DECIDE);
  }

  @Override
  public final void processEvent(SimEvent event) {
    double delayS = event.getTag() == DECIDE ? decide() : -1;
    if (delayS >= 0) {
      schedule(delayS, DECIDE);
    }
  }
}
