package org.cloudsimbridge.dispatch;

import org.cloudsimbridge.engine.FcfsScheduler;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.vms.VmSimple;

/** A one-core VM with an FCFS queue. */
final class QueueingVm extends VmSimple {
  final DispatchScenario.Vm spec;
  final double mips;
  final FcfsScheduler queue = new FcfsScheduler();

  /** When its queue ran, or will run, empty. */
  double freeAtS;

  QueueingVm(int id, DispatchScenario.Vm spec, double baseMips, DatacenterBroker broker) {
    super(id, Math.ceil(baseMips * spec.getSpeed()), 1);
    this.spec = spec;
    mips = baseMips * spec.getSpeed();
    // The constructor cuts MIPS to a whole number, and drops a scheduler that it is given.
    setMips(mips);
    setCloudletScheduler(queue);
    setBroker(broker);
  }

  /** The stock getters read a share of MIPS that only a polled scheduler is given. */
  @Override
  public double getCpuPercentUtilization(double timeS) {
    return queue.getCloudletExecList().isEmpty() ? 0 : 1;
  }

  @Override
  public double getCpuPercentRequested(double timeS) {
    return getCpuPercentUtilization(timeS);
  }
}
