package org.cloudsimbridge.placement;

import java.util.Arrays;
import org.cloudsimbridge.v1.PlacementScenario;

/** Integrates the least power for the load that all hosts together serve. */
final class BoundMeter {
  private static final int MIPS = 0;
  private static final int RAM_MB = 1;
  private static final int CORES = 2;

  /** A running total is summed anew after this many changes, before its rounding adds up. */
  private static final int MOST_CHANGES = 1000;

  private final EnergyBound byRam;

  /** Null where no cores are reserved. */
  private final EnergyBound byCores;

  private final double[][] ofHosts; // [quantities, hosts]
  private final double[] totals = new double[3];
  private int changes;
  private double updatedS;
  private double energyJ;

  BoundMeter(PlacementScenario scenario) {
    double overcommit = scenario.getOvercommit();
    byRam = new EnergyBound(scenario, PlacementScenario.HostType::getRamMb);
    byCores =
        overcommit > 0 ? new EnergyBound(scenario, type -> overcommit * type.getCores()) : null;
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
    double powerW = byRam.powerW(totals[MIPS], totals[RAM_MB]);
    if (byCores != null) {
      powerW = Math.max(powerW, byCores.powerW(totals[MIPS], totals[CORES]));
    }
    energyJ += powerW * (timeS - updatedS);
    updatedS = timeS;
  }
}
