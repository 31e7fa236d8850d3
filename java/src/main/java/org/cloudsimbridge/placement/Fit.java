package org.cloudsimbridge.placement;

/** The hard limits of placement. */
final class Fit {
  private Fit() {}

  static boolean cores(TracedVm vm, int hostCores) {
    return vm.cores <= hostCores;
  }

  static boolean ram(TracedVm vm, long freeRamMb) {
    return vm.ramMb() <= freeRamMb;
  }

  static boolean holds(TracedVm vm, int hostCores, long freeRamMb) {
    return cores(vm, hostCores) & ram(vm, freeRamMb);
  }
}
