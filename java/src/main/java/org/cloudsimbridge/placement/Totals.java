package org.cloudsimbridge.placement;

import java.util.List;
import org.cloudsimbridge.env.Column;

/** What happened in one interval, in physical units, for a reward of the user's own. */
record Totals(double durationS, Meter meter, int finished, int late) {
  static final Totals NONE = new Totals(0, new Meter(), 0, 0);

  static final List<Column<Totals>> COLUMNS =
      List.of(
          new Column<>("duration_s", Totals::durationS),
          new Column<>("energy_j", totals -> totals.meter.energyJ),
          new Column<>("cost", totals -> totals.meter.cost),
          new Column<>("demanded_mi", totals -> totals.meter.demandedMi),
          new Column<>("unserved_mi", totals -> totals.meter.unservedMi),
          new Column<>("migrations", totals -> totals.meter.migrations),
          new Column<>("migration_time_s", totals -> totals.meter.migrationS),
          new Column<>("host_on_s", totals -> totals.meter.hostOnS),
          new Column<>("overload_s", totals -> totals.meter.overloadS),
          new Column<>("task_s", totals -> totals.meter.taskS),
          new Column<>("lost_s", totals -> totals.meter.lostS),
          new Column<>("tasks_finished", Totals::finished),
          new Column<>("tasks_late", Totals::late),
          new Column<>("tasks_evicted", totals -> totals.meter.evictions),
          new Column<>("carbon_kg", totals -> totals.meter.carbonKg),
          new Column<>("electricity_cost", totals -> totals.meter.bill));
}
