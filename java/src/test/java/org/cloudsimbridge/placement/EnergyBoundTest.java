package org.cloudsimbridge.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.PlacementScenario.HostType;
import org.junit.jupiter.api.Test;

final class EnergyBoundTest {
  private static final int HOSTS = 4;
  private static final int VMS = 5;

  @Test
  void noPlacementUsesLessWhateverTheCurves() {
    var random = new Random(2);
    double closest = 0;
    for (int round = 0; round < 60; round++) {
      var scenario = PlacementScenario.newBuilder();
      for (int type = 0; type < 3; type++) {
        // In two rounds of three the curve rises, though not convexly; else it is anything.
        double[] watts = random.doubles(11, 10, 200).toArray();
        if (round % 3 > 0) {
          Arrays.sort(watts);
        }
        scenario.addHostTypes(
            type(
                500 + random.nextInt(1500),
                2 + random.nextInt(8),
                Arrays.stream(watts).boxed().toList()));
      }
      random.ints(HOSTS, 0, 3).forEach(scenario::addHosts);
      var mips = random.doubles(VMS, 0, 900).toArray();
      var ramMb = random.ints(VMS, 1, 4).toArray();
      closest = Math.max(closest, closestPlacement(scenario.build(), mips, ramMb));
    }
    assertEquals(1, closest, 0.01, "the bound is not just valid but reached");
  }

  @Test
  void countsWholeHosts() {
    var bound = new EnergyBound(uniform(3), PlacementScenario.HostType::getRamMb);
    assertEquals(0, bound.powerW(0, 0));
    assertEquals(100 + 50, bound.powerW(500, 1), 1e-3);
    assertEquals(100 + 100, bound.powerW(1000, 1), 1e-3);
    assertEquals(200 + 100.1, bound.powerW(1001, 1), 1e-3);
    assertEquals(300, bound.powerW(0, 21), 1e-3);
  }

  @Test
  void staysCloseOnAFleetTooLargeToSearch() {
    double powerW =
        new EnergyBound(uniform(100_000), PlacementScenario.HostType::getRamMb)
            .powerW(50_000_500, 1);
    double leastW = 50_001 * 100 + 5_000_050;
    assertTrue(powerW <= leastW && powerW > 0.999 * leastW, powerW + " against " + leastW);
  }

  /** Tries every placement, and returns the highest ratio of the bound to its power. */
  private static double closestPlacement(PlacementScenario scenario, double[] mips, int[] ramMb) {
    var bound = new EnergyBound(scenario, PlacementScenario.HostType::getRamMb);
    double closest = 0;
    for (int code = 0; code < Math.pow(HOSTS, VMS); code++) {
      var demandMips = new double[HOSTS];
      var usedMb = new int[HOSTS];
      for (int vm = 0, rest = code; vm < VMS; vm++, rest /= HOSTS) {
        demandMips[rest % HOSTS] += mips[vm];
        usedMb[rest % HOSTS] += ramMb[vm];
      }
      double servedMips = 0;
      double powerW = 0;
      for (int host = 0; host < HOSTS; host++) {
        var type = scenario.getHostTypes(scenario.getHosts(host));
        double served = Math.min(demandMips[host], type.getCoreMips());
        var curve =
            new TablePowerModel(type.getPowerWList().stream().mapToDouble(w -> w).toArray());
        servedMips += served;
        powerW += usedMb[host] == 0 ? 0 : curve.getPower(served / type.getCoreMips());
        powerW += usedMb[host] > type.getRamMb() ? Double.POSITIVE_INFINITY : 0;
      }
      if (Double.isFinite(powerW)) {
        double boundW = bound.powerW(servedMips, Arrays.stream(ramMb).sum());
        assertTrue(boundW <= powerW * (1 + 1e-5), boundW + " is above " + powerW);
        closest = Math.max(closest, boundW / powerW);
      }
    }
    return closest;
  }

  private static PlacementScenario uniform(int hosts) {
    return PlacementScenario.newBuilder()
        .addHostTypes(type(1000, 10, List.of(100.0, 200.0)))
        .addAllHosts(Collections.nCopies(hosts, 0))
        .build();
  }

  private static HostType type(int mips, int ramMb, List<Double> watts) {
    return HostType.newBuilder()
        .setCores(1)
        .setCoreMips(mips)
        .setRamMb(ramMb)
        .addAllPowerW(watts)
        .build();
  }
}
