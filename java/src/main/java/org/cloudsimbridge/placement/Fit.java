package org.cloudsimbridge.placement;

/** The hard limits of placement. */
final class Fit {
  private Fit() {}

  /** {@code roomCores} are the most that one more VM may have on the host. */
  static boolean cores(Arrival vm, double roomCores) {
    return vm.cores() <= roomCores;
  }

  static boolean ram(Arrival vm, long freeRamMb) {
    return vm.ramMb() <= freeRamMb;
  }

  static boolean holds(Arrival vm, double roomCores, long freeRamMb) {
    return cores(vm, roomCores) & ram(vm, freeRamMb);
  }
}
