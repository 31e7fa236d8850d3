package org.cloudsimbridge.placement;

import org.cloudsimbridge.v1.PlacementScenario;

/** The terms of one interval's reward, and their weighted sum (equation 11 of the A2-DRL paper). */
record Reward(double energy, double time, double cost, double sla, double total) {
  static final Reward NONE = new Reward(0, 0, 0, 0, 0);

  static Reward of(PlacementScenario scenario, Meter interval, double spanS, boolean overdue) {
    var weights = scenario.getReward();
    double energy = interval.energyJ / spanS / weights.getPowerScaleW();
    double progressS = Math.max(0, interval.taskS - interval.lostS);
    double time =
        interval.taskS == 0 ? 1 : Math.min(interval.taskS / progressS, weights.getMaxSlowdown());
    double cost = interval.cost * 3600 / spanS / weights.getPriceScalePerH();
    double sla = interval.demandedMi == 0 ? 0 : interval.unservedMi / interval.demandedMi;
    if (weights.getSlaIndicator()) {
      sla = sla > weights.getSlaTolerance() || overdue ? 1 : 0; // equation 12
    }
    double total =
        -(weights.getAlpha() * energy + weights.getBeta() * time + weights.getGamma() * cost)
            - weights.getLambda() * sla;
    if (scenario.hasGrid()) {
      double grid =
          weights.getPerCarbonW() * interval.carbonKg + weights.getPerBillW() * interval.bill;
      total -= grid * 1000 * Metrics.J_PER_KWH / spanS;
    }
    // The last interval of a replay may be short, and counts for that much less.
    return new Reward(energy, time, cost, sla, total * (spanS / scenario.getIntervalS()));
  }
}
