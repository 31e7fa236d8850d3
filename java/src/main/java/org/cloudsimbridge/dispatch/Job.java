package org.cloudsimbridge.dispatch;

import org.cloudsimbridge.engine.QueueingVm;
import org.cloudsimbridge.engine.TimedCloudlet;

/** A job that has been sent to a VM. */
final class Job extends TimedCloudlet {
  final Jobs.Arrival arrival;
  final double cost;

  Job(Jobs.Arrival arrival, QueueingVm vm, double executionS, double cost) {
    super(arrival.id(), arrival.length(), vm, executionS);
    this.arrival = arrival;
    this.cost = cost;
  }
}
