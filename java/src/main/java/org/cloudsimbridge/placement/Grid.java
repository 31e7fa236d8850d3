package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.util.List;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.PlacementScenario;

/** Each site's carbon intensity and price. Both are constant between their changes. */
final class Grid {
  /** The hours of an outlook: the last of its first half is the present one. */
  static final int OUTLOOK_HOURS = 48;

  private final int sites;
  private final DoubleBuffer timesS;
  private final DoubleBuffer carbon; // [times, sites]
  private final DoubleBuffer price; // [times, sites]
  private final DoubleBuffer outlook; // [hours, sites, 2, OUTLOOK_HOURS]
  private int row;

  Grid(PlacementScenario scenario, Tensors workload) {
    sites = sites(scenario);
    timesS = workload.doubles("signal_s");
    carbon = workload.doubles("carbon");
    price = workload.doubles("electricity_price");
    outlook = workload.doubles("outlook");
    Require.that(
        timesS.limit() > 0
            && workload.rows("carbon", "electricity_price") == timesS.limit() * sites
            && outlook.limit() >= sites * 2 * OUTLOOK_HOURS,
        "the signals need a value for each time and site, and an outlook");
    for (int cell = 0; cell < carbon.limit(); cell++) {
      Require.atLeast("carbon", carbon.get(cell), 0);
      Require.that(Double.isFinite(price.get(cell)), "electricity_price must be finite");
      Require.atLeast(
          "signal_s",
          timesS.get(cell / sites),
          cell < sites ? 0 : Math.nextUp(timesS.get(cell / sites - 1)));
    }
  }

  static int sites(PlacementScenario scenario) {
    return 1
        + scenario.getHostTypesList().stream()
            .mapToInt(PlacementScenario.HostType::getSite)
            .max()
            .orElse(0);
  }

  double carbon(int site) {
    return carbon.get(row * sites + site);
  }

  double price(int site) {
    return price.get(row * sites + site);
  }

  double nextChangeS() {
    return row + 1 < timesS.limit() ? timesS.get(row + 1) : Double.POSITIVE_INFINITY;
  }

  void change() {
    row++;
  }

  /** Prices the energy that these hosts have used since the last call. */
  void charge(List<PooledHost> hosts) {
    for (var host : hosts) {
      var meter = host.meter;
      double kwh = (meter.energyJ - meter.chargedJ) / Metrics.J_PER_KWH;
      meter.chargedJ = meter.energyJ;
      meter.carbonKg += kwh * carbon(host.site) / 1000;
      meter.bill += kwh * price(host.site) / 1000;
    }
  }

  void writeOutlook(double timeS, ByteBuffer out) {
    int size = sites * 2 * OUTLOOK_HOURS;
    int hour = Math.min((int) (timeS / 3600), outlook.limit() / size - 1);
    out.asDoubleBuffer().put(outlook.slice(hour * size, size));
  }
}
