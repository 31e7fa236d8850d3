package org.cloudsimbridge.batch;

import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.v1.BatchScenario;

/** What a schedule comes to, or how much a step has added to that. */
record Totals(double makespanS, double cost, double energyJ, double lateS, int finished) {
  static final double J_PER_KWH = 3.6e6;
  static final Totals NONE = new Totals(0, 0, 0, 0, 0);

  static final List<Column<Totals>> COLUMNS =
      List.of(
          new Column<>("makespan_s", Totals::makespanS),
          new Column<>("cost", Totals::cost),
          new Column<>("energy_j", Totals::energyJ),
          new Column<>("late_s", Totals::lateS),
          new Column<>("tasks_finished", Totals::finished));

  Totals minus(Totals other) {
    return new Totals(
        makespanS - other.makespanS,
        cost - other.cost,
        energyJ - other.energyJ,
        lateS - other.lateS,
        finished - other.finished);
  }

  double reward(BatchScenario.Reward weights) {
    return -(weights.getMakespan() * makespanS
        + weights.getCost() * cost
        + weights.getEnergy() * energyJ / J_PER_KWH
        + weights.getLateness() * lateS);
  }
}
