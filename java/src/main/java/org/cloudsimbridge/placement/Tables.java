package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.v1.PlacementScenario;

/** The observations in physical units, for agents that need no matrix. */
public final class Tables {
  /** What is left of a lifetime that is endless, or that the agent may not know. */
  public static final double FOR_EVER_S = 1e9;

  /** What is free of cores that nothing reserves. */
  public static final double UNLIMITED_CORES = 1e9;

  static final List<Column<TracedVm>> VMS =
      List.of(
          new Column<>("live", vm -> 1),
          new Column<>("id", TracedVm::getId),
          new Column<>("host", vm -> vm.host == null ? -1 : vm.host.index),
          new Column<>("target", Tables::target),
          new Column<>("cores", vm -> vm.arrival.cores()),
          new Column<>("mips", vm -> vm.capacityMips),
          new Column<>("ram_mb", TracedVm::ramMb),
          new Column<>("demand_mips", vm -> vm.demandMips),
          new Column<>("served_share", vm -> vm.lastServedShare),
          new Column<>("intervals_run", vm -> vm.intervalsRun),
          new Column<>("remaining_s", Tables::remainingS),
          new Column<>("slack_s", Tables::slackS),
          new Column<>("migration_left_s", Tables::migrationLeftS),
          new Column<>("age_s", vm -> vm.getSimulation().clock() - vm.arrival.timeS()),
          new Column<>("batch", vm -> vm.arrival.batch()));

  private static final List<Column<PooledHost>> HOSTS =
      List.of(
          new Column<>("type", host -> host.typeIndex),
          new Column<>("on", host -> host.isActive() && !host.isStopping() ? 1 : 0),
          new Column<>("cores", host -> host.isFailed() ? 0 : host.type.getCores()),
          new Column<>("mips", host -> host.capacityMips),
          new Column<>("ram_mb", host -> host.type.getRamMb()),
          new Column<>("free_ram_mb", PooledHost::freeRamMb),
          new Column<>("bandwidth_mbps", host -> host.type.getBandwidthMbps()),
          new Column<>("price_per_h", host -> host.type.getPricePerH()),
          new Column<>("demand_mips", host -> host.demandMips),
          new Column<>("power_w", host -> host.powerW),
          new Column<>("vms", host -> host.vms.size()),
          new Column<>("free_cores", host -> host.freeCores));

  static final List<Column<Reward>> TERMS =
      List.of(
          new Column<>("energy", Reward::energy),
          new Column<>("time", Reward::time),
          new Column<>("cost", Reward::cost),
          new Column<>("sla", Reward::sla));

  /** A free slot: not live, with no id, host or target. */
  private static final byte[] NO_VM =
      ByteBuffer.allocate(VMS.size() * Double.BYTES)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putDouble(0)
          .putDouble(-1)
          .putDouble(-1)
          .putDouble(-1)
          .array();

  private static final float[] NO_HISTORY = new float[History.LENGTH];

  private Tables() {}

  static double migrationLeftS(TracedVm vm) {
    return vm.migration == null ? 0 : vm.migration.endS() - vm.getSimulation().clock();
  }

  static double remainingS(TracedVm vm) {
    return showsEnd(vm) ? vm.task.remainingS() : FOR_EVER_S;
  }

  static double slackS(TracedVm vm) {
    return showsEnd(vm) ? vm.task.dueS - vm.task.earliestFinishS() : 0;
  }

  static void writeVms(PlacementEpisode episode, ByteBuffer out) {
    for (var vm : episode.slots) {
      writeVm(vm, out);
    }
  }

  static void writeNewVms(PlacementEpisode episode, ByteBuffer out) {
    episode.lobby.offered.forEach(vm -> writeVm(vm, out));
    while (out.hasRemaining()) {
      writeVm(null, out);
    }
  }

  private static void writeVm(TracedVm vm, ByteBuffer out) {
    if (vm == null) {
      out.put(NO_VM);
    } else {
      Column.write(VMS, vm, out);
    }
  }

  private static boolean showsEnd(TracedVm vm) {
    var scenario = vm.lobby.scenario;
    return !scenario.hasReplay()
        || (scenario.getReplay().getLifetimesKnown() && vm.task.durationS < FOR_EVER_S);
  }

  /** As if on its way to where it is, a VM that may not move is left alone by every agent. */
  private static int target(TracedVm vm) {
    if (vm.migration != null) {
      return vm.migration.target().index;
    }
    return vm.isPinned() ? vm.host.index : -1;
  }

  /** A scenario has only the columns of its own features. */
  static List<Column<PooledHost>> hostColumns(PlacementScenario scenario) {
    var columns = new ArrayList<>(HOSTS);
    if (scenario.getBootS() > 0 || scenario.getShutdownS() > 0) {
      columns.add(new Column<>("ready_in_s", host -> host.readyInS()));
    }
    if (scenario.hasFailures()) {
      columns.add(new Column<>("failed", host -> host.isFailed() ? 1 : 0));
    }
    if (scenario.hasGrid()) {
      columns.add(new Column<>("site", host -> host.site));
      columns.add(new Column<>("carbon", host -> host.grid.carbon(host.site)));
      columns.add(new Column<>("electricity_price", host -> host.grid.price(host.site)));
    }
    return columns;
  }

  static void writeTerms(PlacementEpisode episode, ByteBuffer out) {
    Column.write(TERMS, episode.lastReward, out);
  }

  static void writeHistory(PlacementEpisode episode, ByteBuffer bytes) {
    var out = bytes.asFloatBuffer();
    for (var vm : episode.slots) {
      out.put(vm == null ? NO_HISTORY : vm.history.values, 0, History.LENGTH);
    }
  }
}
