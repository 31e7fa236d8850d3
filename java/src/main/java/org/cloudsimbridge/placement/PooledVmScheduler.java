package org.cloudsimbridge.placement;

import org.cloudsimplus.schedulers.MipsShare;
import org.cloudsimplus.schedulers.vm.VmSchedulerTimeShared;
import org.cloudsimplus.vms.Vm;

/** Lets CPU be overcommitted. The stock scheduler admits by nominal MIPS, so nothing overloads. */
final class PooledVmScheduler extends VmSchedulerTimeShared {
  @Override
  protected boolean isSuitableForVmInternal(Vm vm, MipsShare requested) {
    return Fit.cores(((TracedVm) vm).arrival, ((PooledHost) getHost()).roomCores());
  }

  /** The host has already taken off the cost of a migration. */
  @Override
  public MipsShare getAllocatedMips(Vm vm) {
    return ((TracedVm) vm).getAllocatedMips();
  }

  @Override
  public double getTotalAvailableMips() {
    return getHost().getTotalMipsCapacity() - getHost().getCpuMipsUtilization();
  }
}
