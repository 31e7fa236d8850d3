package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.List;
import org.cloudsimbridge.env.Column;

/** The observations in physical units, for agents that need no matrix. */
final class Tables {
  static final List<Column<TracedVm>> VMS =
      List.of(
          new Column<>("live", vm -> 1),
          new Column<>("id", TracedVm::getId),
          new Column<>("host", vm -> vm.host == null ? -1 : vm.host.index),
          new Column<>("target", vm -> vm.migration == null ? -1 : vm.migration.target().index),
          new Column<>("cores", vm -> vm.cores),
          new Column<>("mips", vm -> vm.capacityMips),
          new Column<>("ram_mb", TracedVm::ramMb),
          new Column<>("demand_mips", vm -> vm.demandMips),
          new Column<>("served_share", vm -> vm.lastServedShare),
          new Column<>("intervals_run", vm -> vm.intervalsRun),
          new Column<>("remaining_s", vm -> vm.task.remainingS()),
          new Column<>("slack_s", vm -> vm.task.dueS - vm.task.earliestFinishS()),
          new Column<>("migration_left_s", Tables::migrationLeftS));

  static final List<Column<PooledHost>> HOSTS =
      List.of(
          new Column<>("type", host -> host.typeIndex),
          new Column<>("on", host -> host.isActive() ? 1 : 0),
          new Column<>("cores", host -> host.type.getCores()),
          new Column<>("mips", host -> host.capacityMips),
          new Column<>("ram_mb", host -> host.type.getRamMb()),
          new Column<>("free_ram_mb", PooledHost::freeRamMb),
          new Column<>("bandwidth_mbps", host -> host.type.getBandwidthMbps()),
          new Column<>("price_per_h", host -> host.type.getPricePerH()),
          new Column<>("demand_mips", host -> host.demandMips),
          new Column<>("power_w", host -> host.powerW),
          new Column<>("vms", host -> host.vms.size()));

  static final List<Column<Reward>> TERMS =
      List.of(
          new Column<>("energy", Reward::energy),
          new Column<>("time", Reward::time),
          new Column<>("cost", Reward::cost),
          new Column<>("sla", Reward::sla));

  private static final float[] NO_HISTORY = new float[History.LENGTH];

  private Tables() {}

  static double migrationLeftS(TracedVm vm) {
    return vm.migration == null ? 0 : vm.migration.endS() - vm.getSimulation().clock();
  }

  static void writeVms(PlacementEpisode episode, ByteBuffer out) {
    for (var vm : episode.slots) {
      if (vm != null) {
        Column.write(VMS, vm, out);
        continue;
      }
      // A free slot: not live, with no id, host or target.
      out.putDouble(0).putDouble(-1).putDouble(-1).putDouble(-1);
      for (int column = 4; column < VMS.size(); column++) {
        out.putDouble(0);
      }
    }
  }

  static void writeHosts(PlacementEpisode episode, ByteBuffer out) {
    episode.hosts.forEach(host -> Column.write(HOSTS, host, out));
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
