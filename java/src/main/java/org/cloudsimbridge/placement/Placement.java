package org.cloudsimbridge.placement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.TensorSpec;

/** The placement environment of the A2-DRL paper. */
public final class Placement implements Environment<PlacementEpisode> {
  private final PlacementScenario scenario;
  private final float[] cpu;
  private final double[] untilS;
  private final double[][] powerTablesW; // [host types, loads]
  private final PlacementEpisode.Looks looks;

  public Placement(PlacementScenario scenario, Setup setup) {
    check(scenario);
    this.scenario = scenario;
    var observed = setup.getObserveList();
    looks =
        new PlacementEpisode.Looks(
            !Collections.disjoint(observed, List.of("state", "vms", "history")),
            !Collections.disjoint(observed, List.of("reward_terms", "totals")));
    var constants = new Tensors(setup.getConstantsList());
    var traces = constants.floats("cpu");
    cpu = new float[traces.remaining()];
    traces.get(cpu);
    for (float share : cpu) {
      Require.that(share >= 0 && share <= 1, "tensor cpu must hold shares from 0 to 1");
    }
    untilS = new double[scenario.hasReplay() ? constants.rows("cpu", "until_s") : 0];
    if (scenario.hasReplay()) {
      constants.doubles("until_s").get(untilS);
      for (double timeS : untilS) {
        Require.that(timeS >= 0, "tensor until_s must hold times of 0 or more");
      }
    }
    powerTablesW =
        scenario.getHostTypesList().stream()
            .map(type -> type.getPowerWList().stream().mapToDouble(watts -> watts).toArray())
            .toArray(double[][]::new);
  }

  /** The rows of new_vms. */
  static int offered(PlacementScenario scenario) {
    return scenario.hasReplay() ? scenario.getReplay().getOffered() : scenario.getSlots();
  }

  @Override
  public int modelVersion() {
    return 2;
  }

  @Override
  public List<Observable<PlacementEpisode>> observables() {
    int slots = scenario.getSlots();
    int hosts = scenario.getHostsCount();
    var columns = StateMatrix.columns(hosts);
    var ofHosts = Tables.hostColumns(scenario);
    var all =
        new ArrayList<Observable<PlacementEpisode>>(
            List.of(
                new Observable<>(
                    Specs.of("state", DType.DTYPE_FLOAT32, slots, columns.size())
                        .addAllColumns(columns)
                        .build(),
                    StateMatrix::write),
                new Observable<>(
                    Specs.table("vms", Column.names(Tables.VMS), slots), Tables::writeVms),
                new Observable<>(
                    Specs.table("new_vms", Column.names(Tables.VMS), offered(scenario)),
                    Tables::writeNewVms),
                new Observable<>(
                    Specs.table("hosts", Column.names(ofHosts), hosts),
                    (episode, out) ->
                        episode.hosts.forEach(host -> Column.write(ofHosts, host, out))),
                new Observable<>(
                    Specs.of("history", DType.DTYPE_FLOAT32, slots, History.LENGTH).build(),
                    Tables::writeHistory),
                new Observable<>(
                    Specs.table("reward_terms", Column.names(Tables.TERMS)), Tables::writeTerms),
                new Observable<>(
                    Specs.table("totals", Column.names(Totals.COLUMNS)),
                    (episode, out) -> Column.write(Totals.COLUMNS, episode.lastTotals, out)),
                new Observable<>(
                    Specs.of("action_mask", DType.DTYPE_BOOL, slots, hosts).build(),
                    (episode, out) -> episode.decoder.writeMask(out)),
                new Observable<>(
                    Specs.of("decoder_mask", DType.DTYPE_BOOL, slots, hosts).build(),
                    (episode, out) -> episode.decoder.writeUsedMask(out))));
    if (scenario.hasGrid()) {
      var outlook =
          Specs.of("outlook", DType.DTYPE_FLOAT64, Grid.sites(scenario), 2, Grid.OUTLOOK_HOURS);
      all.add(new Observable<>(outlook.build(), PlacementEpisode::writeOutlook));
    }
    return all;
  }

  @Override
  public List<TensorSpec> actions() {
    return Actions.specs(scenario.getSlots(), offered(scenario), scenario.getHostsCount());
  }

  @Override
  public boolean timeLimited() {
    return true;
  }

  @Override
  public PlacementEpisode start(Start start) {
    var arrivals = new Arrivals(scenario, cpu, untilS, start.workload());
    return new PlacementEpisode(scenario, powerTablesW, arrivals, looks, start);
  }

  /** Refuses what would hang the simulation, exhaust the memory or put a NaN in a result. */
  private static void check(PlacementScenario scenario) {
    Require.count("the number of hosts", scenario.getHostsCount(), Limit.LIMIT_HOSTS);
    Require.count("slots", scenario.getSlots(), Limit.LIMIT_SLOTS);
    Require.positive("intervals", scenario.getIntervals());
    Require.positive("interval_s", scenario.getIntervalS());
    Require.atLeast("new_vm_demand_share", scenario.getNewVmDemandShare(), 0);
    Require.positive("migration.bandwidth_share", scenario.getMigration().getBandwidthShare());
    Require.positive("migration.speed_share", scenario.getMigration().getSpeedShare());
    Require.positive("reward.max_slowdown", scenario.getReward().getMaxSlowdown());
    Require.positive("reward.power_scale_w", scenario.getReward().getPowerScaleW());
    Require.positive("reward.price_scale_per_h", scenario.getReward().getPriceScalePerH());
    Require.atLeast("overcommit", scenario.getOvercommit(), 0);
    Require.atLeast("boot_s", scenario.getBootS(), 0);
    Require.atLeast("shutdown_s", scenario.getShutdownS(), 0);
    Require.range("the number of sites", Grid.sites(scenario), 1, scenario.getHostTypesCount());
    if (Grid.sites(scenario) > 1) {
      Require.positive("migration.far_mbps", scenario.getMigration().getFarMbps());
    }
    if (scenario.hasReplay()) {
      Require.range("replay.offered", offered(scenario), 1, scenario.getSlots());
      Require.that(
          scenario.getReplay().getEndS() > (scenario.getIntervals() - 1) * scenario.getIntervalS(),
          "replay.end_s must lie in the last interval");
    }
    for (int type : scenario.getHostsList()) {
      Require.range("a host's type", type, 0, scenario.getHostTypesCount() - 1);
    }
    for (var type : scenario.getHostTypesList()) {
      Require.count("a host type's cores", type.getCores(), Limit.LIMIT_CORES);
      Require.positive("a host type's core_mips", type.getCoreMips());
      Require.positive("a host type's ram_mb", type.getRamMb());
      Require.positive("a host type's bandwidth_mbps", type.getBandwidthMbps());
      Require.that(type.getPowerWCount() >= 2, "a host type's power_w needs two entries or more");
      type.getPowerWList().forEach(watts -> Require.atLeast("a host type's power_w", watts, 0));
    }
    for (var type : scenario.getVmTypesList()) {
      Require.count("a VM type's cores", type.getCores(), Limit.LIMIT_CORES);
      Require.positive("a VM type's core_mips", type.getCoreMips());
    }
  }
}
