package org.cloudsimbridge.placement;

import org.cloudsimbridge.v1.PlacementScenario;

/** A live migration. Its copying begins at {@code startS}, once its target has booted. */
record Migration(
    TracedVm vm,
    PooledHost source,
    PooledHost target,
    double startS,
    double durationS,
    double speedShare,
    double powerW,
    double costPerS) {
  enum Outcome {
    ARRIVED,
    DEPARTED,
    CUT_OFF,
    UNFINISHED
  }

  static Migration of(TracedVm vm, PooledHost target, PlacementScenario.Migration settings) {
    boolean far = vm.host.site != target.site;
    double mbps =
        settings.getBandwidthShare()
            * Math.min(vm.host.type.getBandwidthMbps(), target.type.getBandwidthMbps());
    double durationS = 8.0 * vm.ramMb() / (far ? Math.min(mbps, settings.getFarMbps()) : mbps);
    double joulesPerMb = settings.getEnergyJPerMb() + (far ? settings.getFarEnergyJPerMb() : 0);
    return new Migration(
        vm,
        vm.host,
        target,
        target.cycle.readyS(vm.getSimulation().clock()),
        durationS,
        settings.getSpeedShare(),
        joulesPerMb * vm.ramMb() / durationS,
        far ? settings.getFarCostPerMb() * vm.ramMb() / durationS : 0);
  }

  double endS() {
    return startS + durationS;
  }
}
