package org.cloudsimbridge.dispatch;

import org.cloudsimbridge.engine.ExactCloudlet;

/** A job that has been sent to a VM. */
final class Job extends ExactCloudlet {
  final Jobs.Arrival arrival;
  final double executionS;
  final double cost;

  Job(Jobs.Arrival arrival, QueueingVm vm, double executionS, double cost) {
    super(arrival.id(), arrival.length(), vm);
    this.arrival = arrival;
    this.executionS = executionS;
    this.cost = cost;
  }

  @Override
  protected double doneShare() {
    return getTotalExecutionTime() / executionS;
  }
}
