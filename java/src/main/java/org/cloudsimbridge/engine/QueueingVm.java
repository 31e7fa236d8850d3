package org.cloudsimbridge.engine;

import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.vms.VmSimple;

/** A one-core VM with an FCFS queue. */
public final class QueueingVm extends VmSimple {
  /** When its queue ran, or is expected to run, empty. Its environment keeps it. */
  public double freeAtS;

  final FcfsScheduler queue = new FcfsScheduler();

  public QueueingVm(int id, double mips, DatacenterBroker broker) {
    super(id, Math.ceil(mips), 1);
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
