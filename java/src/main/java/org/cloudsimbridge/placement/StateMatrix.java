package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.cloudsimbridge.env.Column;

/**
 * The A2-DRL state, [slots, hosts + 142]: the host one-hot, 26 spatial and 116 temporal columns.
 */
final class StateMatrix {
  // Fixed scales, so that a column means the same in every scenario.
  private static final double VM_CORES = 8;
  private static final double VM_MIPS = 20_000;
  private static final double VM_RAM_MB = 32_000;
  private static final double HOST_CORES = 64;
  private static final double HOST_MIPS = 200_000;
  private static final double HOST_RAM_MB = 64_000;
  private static final double HOST_MBPS = 10_000;
  private static final double HOST_W = 1_000;
  private static final double HOUR_S = 3_600;

  private static final List<Column<TracedVm>> VM =
      List.of(
          new Column<>("live", vm -> 1),
          new Column<>("unplaced", vm -> vm.host == null ? 1 : 0),
          new Column<>("cores", vm -> vm.arrival.cores() / VM_CORES),
          new Column<>("mips", vm -> vm.capacityMips / VM_MIPS),
          new Column<>("ram", vm -> vm.ramMb() / VM_RAM_MB),
          new Column<>("demand", vm -> vm.demandMips / VM_MIPS),
          new Column<>("demand_share", vm -> vm.demandMips / vm.capacityMips),
          new Column<>("served_share", vm -> vm.lastServedShare),
          new Column<>("history_share", vm -> Math.min(1.0 * vm.intervalsRun / History.LENGTH, 1)),
          new Column<>("remaining", vm -> hours(Tables.remainingS(vm))),
          new Column<>("slack", vm -> hours(Tables.slackS(vm))),
          new Column<>("lost", vm -> hours(vm.task.lostS)),
          new Column<>("migrating", vm -> vm.migration == null ? 0 : 1),
          new Column<>("migration_left", vm -> hours(Tables.migrationLeftS(vm))));

  private static final List<Column<PooledHost>> HOST =
      List.of(
          new Column<>("host_cores", host -> host.type.getCores() / HOST_CORES),
          new Column<>("host_mips", host -> host.capacityMips / HOST_MIPS),
          new Column<>("host_load_share", host -> host.demandMips / host.capacityMips),
          new Column<>("host_free_mips", host -> (host.capacityMips - host.demandMips) / HOST_MIPS),
          new Column<>("host_free_ram", host -> host.freeRamMb() / HOST_RAM_MB),
          new Column<>(
              "host_free_ram_share", host -> 1.0 * host.freeRamMb() / host.type.getRamMb()),
          new Column<>("host_bandwidth", host -> host.type.getBandwidthMbps() / HOST_MBPS),
          new Column<>("host_idle_power", host -> host.power.idleW() / HOST_W),
          new Column<>("host_full_power", host -> host.power.fullW() / HOST_W),
          new Column<>("host_power", host -> host.powerW / HOST_W),
          new Column<>("host_vms", host -> host.vms.size() / HOST_CORES));

  private static final List<String> SERIES = List.of("demand", "served", "migrations", "arrivals");
  private static final int QUEUE_COLUMN = VM.size();
  private static final int HOST_COLUMNS = QUEUE_COLUMN + 1;
  private static final int TEMPORAL_COLUMNS = HOST_COLUMNS + HOST.size();
  private static final int WIDTH = TEMPORAL_COLUMNS + SERIES.size() * History.LENGTH;

  private StateMatrix() {}

  static List<String> columns(int hosts) {
    var names = new ArrayList<String>();
    for (int host = 0; host < hosts; host++) {
      names.add("on_host_" + host);
    }
    names.addAll(Column.names(VM));
    names.add("queue");
    names.addAll(Column.names(HOST));
    for (var series : SERIES) {
      for (int lag = History.LENGTH; lag >= 1; lag--) {
        names.add(series + "_lag_" + lag);
      }
    }
    return names;
  }

  static void write(PlacementEpisode episode, ByteBuffer bytes) {
    var out = bytes.asFloatBuffer();
    int hosts = episode.hosts.size();
    var empty = new float[hosts + WIDTH];
    var row = new float[hosts + WIDTH];
    var hostColumns = new float[hosts][]; // worked out once for all VMs of a host
    row[hosts + QUEUE_COLUMN] = (float) episode.lobby.queue.size() / episode.slots.length;
    System.arraycopy(
        episode.arrivalHistory.values, 0, row, row.length - History.LENGTH, History.LENGTH);
    for (var vm : episode.slots) {
      if (vm == null) {
        out.put(empty);
        continue;
      }
      fill(VM, vm, row, hosts);
      System.arraycopy(
          vm.history.values, 0, row, hosts + TEMPORAL_COLUMNS, vm.history.values.length);
      if (vm.host == null) {
        Arrays.fill(row, hosts + HOST_COLUMNS, hosts + TEMPORAL_COLUMNS, 0);
        out.put(row);
        continue;
      }
      int host = vm.host.index;
      if (hostColumns[host] == null) {
        hostColumns[host] = new float[HOST.size()];
        fill(HOST, vm.host, hostColumns[host], 0);
      }
      System.arraycopy(hostColumns[host], 0, row, hosts + HOST_COLUMNS, HOST.size());
      row[host] = 1;
      out.put(row);
      row[host] = 0;
    }
  }

  private static <R> void fill(List<Column<R>> columns, R source, float[] row, int first) {
    for (int i = 0; i < columns.size(); i++) {
      row[first + i] = (float) columns.get(i).value().applyAsDouble(source);
    }
  }

  /** Capped at two hours either way, so that a day-long task stays in scale. */
  private static double hours(double seconds) {
    double hours = seconds / HOUR_S;
    return hours > 2 ? 2 : hours < -2 ? -2 : hours;
  }
}
