package org.cloudsimbridge.placement;

import java.util.Arrays;
import org.cloudsimbridge.v1.PlacementScenario;

/** Integrates the least power, and the least carbon, for the load that all hosts together serve. */
final class BoundMeter {
  private static final int MIPS = 0;
  private static final int RAM_MB = 1;
  private static final int CORES = 2;

  /** A running total is summed anew after this many changes, before its rounding adds up. */
  private static final int MOST_CHANGES = 1000;

  /** A bound for each resource that VMs reserve. */
  private record Bounds(EnergyBound byRam, EnergyBound byCores) {
    static Bounds of(PlacementScenario scenario) {
      double overcommit = scenario.getOvercommit();
      return new Bounds(
          new EnergyBound(scenario, PlacementScenario.HostType::getRamMb),
          overcommit > 0 ? new EnergyBound(scenario, type -> overcommit * type.getCores()) : null);
    }

    double least(double[] totals) {
      double least = byRam.powerW(totals[MIPS], totals[RAM_MB]);
      return byCores == null ? least : Math.max(least, byCores.powerW(totals[MIPS], totals[CORES]));
    }
  }

  private final PlacementScenario scenario;
  private final Bounds ofPower;

  /** With each watt counted by its site's present intensity, or null if there is none. */
  private Bounds ofCarbon;

  private final double[][] ofHosts; // [quantities, hosts]
  private final double[] totals = new double[3];
  private int changes;
  private double updatedS;
  private double energyJ;
  private double carbonKg;

  BoundMeter(PlacementScenario scenario) {
    this.scenario = scenario;
    ofPower = Bounds.of(scenario);
    ofHosts = new double[totals.length][scenario.getHostsCount()];
  }

  /** The host's load has changed at this time. */
  void note(double timeS, PooledHost host) {
    advanceTo(timeS);
    set(MIPS, host, host.servedMips);
    set(RAM_MB, host, host.residentRamMb);
    set(CORES, host, host.residentCores);
    changes++;
  }

  double energyJ(double timeS) {
    advanceTo(timeS);
    return energyJ;
  }

  double carbonKg(double timeS) {
    advanceTo(timeS);
    return carbonKg;
  }

  /** The signals have changed at this time. */
  void note(double timeS, Grid grid) {
    advanceTo(timeS);
    var weighted = scenario.toBuilder();
    for (var type : weighted.getHostTypesBuilderList()) {
      for (int point = 0; point < type.getPowerWCount(); point++) {
        type.setPowerW(point, type.getPowerW(point) * grid.carbon(type.getSite()));
      }
    }
    ofCarbon = Bounds.of(weighted.build());
  }

  private void set(int quantity, PooledHost host, double value) {
    totals[quantity] += value - ofHosts[quantity][host.index];
    ofHosts[quantity][host.index] = value;
  }

  private void advanceTo(double timeS) {
    if (timeS <= updatedS) {
      return;
    }
    if (changes > MOST_CHANGES) {
      totals[MIPS] = Arrays.stream(ofHosts[MIPS]).sum();
      changes = 0;
    }
    energyJ += ofPower.least(totals) * (timeS - updatedS);
    if (ofCarbon != null) {
      carbonKg += ofCarbon.least(totals) * (timeS - updatedS) / Metrics.J_PER_KWH / 1000;
    }
    updatedS = timeS;
  }
}
