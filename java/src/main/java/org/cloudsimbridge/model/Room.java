package org.cloudsimbridge.model;

import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.schedulers.vm.VmSchedulerSpaceShared;
import org.cloudsimplus.vms.Vm;

/** Whether a host of the model can take a VM, by the model's own rules. */
final class Room {
  private Room() {}

  /** The most cores that one more VM may have. */
  static long cores(Host host) {
    if (host.isFailed()) {
      return 0;
    }
    return isSpaceShared(host)
        ? Math.max(0, host.getFreePesNumber() - incomingCores(host))
        : host.getWorkingPesNumber();
  }

  static boolean forNew(Host host, Vm vm) {
    return vm.getPesNumber() <= cores(host) && host.isSuitableForVm(vm);
  }

  /**
   * Stock CloudSim Plus books a VM's cores and disk again on arrival, and loses it if they lack.
   */
  static boolean forMigration(Host host, Vm vm) {
    boolean coresTwice = !isSpaceShared(host) || 2 * vm.getPesNumber() <= cores(host);
    boolean diskTwice = 2 * vm.getStorage().getCapacity() <= host.getAvailableStorage();
    return coresTwice
        && diskTwice
        && (host.isActive() || host.getStartupDelay() == 0)
        && forNew(host, vm);
  }

  private static long incomingCores(Host host) {
    var incoming = host.getVmsMigratingIn();
    return incoming.isEmpty() ? 0 : incoming.stream().mapToLong(Vm::getPesNumber).sum();
  }

  private static boolean isSpaceShared(Host host) {
    return host.getVmScheduler() instanceof VmSchedulerSpaceShared;
  }
}
