package org.cloudsimbridge.model;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.placement.History;
import org.cloudsimbridge.placement.Tables;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/** A model's hosts and VMs, in the tables of the placement environment. */
final class PlacementTables {
  private static final int POWER_POINTS = 11;
  private static final int FEWEST_SLOTS = 100;

  /** A VM's row. */
  static final class Row {
    final Vm vm;
    final long id;
    final History history = new History(1);
    final double sinceS;
    int host = -1;
    int target = -1;
    int intervalsRun;
    double demandMips;

    Row(Vm vm, long id) {
      this.vm = vm;
      this.id = id;
      sinceS = vm.getSimulation().clock();
      demandMips = vm.getTotalMipsCapacity();
    }
  }

  /** A host's row. */
  private static final class Machine {
    Host host;
    int type;
    double mips;
    double demandMips;
  }

  final List<Host> hosts;
  final Slots<Row> slots;
  final PlacementScenario scenario;

  /** Whether VMs that run may be moved at this decision. */
  boolean migrating;

  /** A VM that the agent has sent to a host without room, or null. */
  Vm refused;

  private final Attachment attachment;
  private final List<Machine> machines = new ArrayList<>();
  private final List<Column<Row>> vmColumns;
  private final List<Column<Machine>> hostColumns;
  private long nextId;

  PlacementTables(Attachment attachment) {
    this.attachment = attachment;
    hosts = attachment.meters.stream().map(meter -> meter.host).toList();
    slots = new Slots<>(attachment, Math.max(FEWEST_SLOTS, 2 * attachment.vmCount()));
    scenario = describe();
    vmColumns = vmColumns();
    hostColumns = hostColumns();
  }

  /** Lists the VMs that run and those that are {@code due}, and no others. */
  void refresh(List<Vm> due) {
    if (attachment.meters.size() != hosts.size()) {
      throw attachment.episode.refuse(
          "the model adds hosts as it runs; a placement agent needs all of them from the start");
    }
    for (var row : slots.rows) {
      if (row != null && !row.vm.isCreated()) {
        slots.remove(row.vm);
      } else if (row != null) {
        row.target = -1;
      }
    }
    for (int number = 0; number < hosts.size(); number++) {
      var machine = machines.get(number);
      machine.demandMips = 0;
      for (Vm vm : machine.host.getVmList()) {
        var row = slots.getOrAdd(vm, this::newRow);
        row.host = number;
        // Its cloudlets come only after it is created, so until it has run it counts in full.
        if (row.intervalsRun > 0 || migrating) {
          row.demandMips = Usage.mips(vm);
        }
        machine.demandMips += row.demandMips;
      }
    }
    for (int number = 0; number < hosts.size(); number++) {
      for (Vm vm : hosts.get(number).getVmsMigratingIn()) {
        slots.getOrAdd(vm, this::newRow).target = number;
      }
    }
    due.stream().filter(vm -> !vm.isCreated()).forEach(vm -> slots.getOrAdd(vm, this::newRow));
  }

  void recordInterval() {
    for (var row : slots.rows) {
      if (row != null && row.host >= 0) {
        row.intervalsRun++;
        row.history.shift();
        row.history.setLast(0, row.demandMips / Math.max(row.vm.getTotalMipsCapacity(), 1));
      }
    }
  }

  boolean isMovable(Row row) {
    return row.host < 0
        || (migrating && row.target < 0 && !row.vm.isFailed() && !row.vm.isShuttingDown());
  }

  boolean allows(Row row, int host) {
    if (host == row.host || !isMovable(row)) {
      return host == row.host;
    }
    return row.host < 0
        ? Room.forNew(hosts.get(host), row.vm)
        : Room.forMigration(hosts.get(host), row.vm);
  }

  List<Tensor> tensors() {
    var declared = attachment.declared;
    int count = slots.rows.size();
    var vms =
        new Tensor(
            Specs.table("vms", Declarations.joined(Column.names(vmColumns), declared.vms), count),
            out -> writeVms(slots.rows, out));
    var newVms =
        new Tensor(
            vms.spec().toBuilder().setName("new_vms").build(), out -> writeVms(newRows(), out));
    var table =
        new Tensor(
            Specs.table(
                "hosts",
                Declarations.joined(Column.names(hostColumns), declared.hosts),
                hosts.size()),
            this::writeHosts);
    var model = declared.modelTable(attachment.simulation);
    var state = Tensor.state(List.of(model, vms, table));
    return List.of(
        state,
        vms,
        newVms,
        table,
        new Tensor(
            Specs.of("history", DType.DTYPE_FLOAT32, count, History.LENGTH).build(),
            this::writeHistory),
        model,
        new Tensor(
            Specs.of("action_mask", DType.DTYPE_BOOL, count, hosts.size()).build(),
            this::writeMask));
  }

  /** The rows with no host, and then empty ones. */
  List<Row> newRows() {
    var rows = new ArrayList<Row>(slots.rows.size());
    slots.rows.stream().filter(row -> row != null && row.host < 0).forEach(rows::add);
    rows.addAll(Collections.nCopies(slots.rows.size() - rows.size(), null));
    return rows;
  }

  private Row newRow(Vm vm) {
    return new Row(vm, nextId++);
  }

  private PlacementScenario describe() {
    var types = new LinkedHashMap<PlacementScenario.HostType, Integer>();
    var described = PlacementScenario.newBuilder();
    for (var host : hosts) {
      var type =
          PlacementScenario.HostType.newBuilder()
              .setCores((int) host.getPesNumber())
              .setCoreMips((int) host.getMips())
              .setRamMb((int) Math.min(host.getRam().getCapacity(), Integer.MAX_VALUE))
              .setBandwidthMbps((int) Math.min(host.getBw().getCapacity(), Integer.MAX_VALUE));
      for (int point = 0; point < POWER_POINTS; point++) {
        type.addPowerW(Usage.powerW(host, point / (POWER_POINTS - 1.0)));
      }
      var machine = new Machine();
      machine.host = host;
      machine.mips = host.getMips();
      machine.type = types.computeIfAbsent(type.build(), key -> types.size());
      machines.add(machine);
      described.addHosts(machine.type);
    }
    var first = hosts.get(0);
    described
        .getMigrationBuilder()
        .setBandwidthShare(first.getDatacenter().getBandwidthPercentForMigration())
        .setSpeedShare(first.getVmScheduler().getMaxCpuUsagePercentDuringOutMigration());
    return described
        .addAllHostTypes(types.keySet())
        .setSlots(slots.rows.size())
        .setIntervalS(attachment.episode.request.scenario().getIntervalS())
        .setStaticVms(true)
        .setNewVmDemandShare(1)
        .setCpuCeiling(1)
        .build();
  }

  private List<Column<Row>> vmColumns() {
    return List.of(
        new Column<>("live", row -> 1),
        new Column<>("id", row -> row.id),
        new Column<>("host", row -> row.host),
        // As if on its way to where it is, a VM is left alone by every agent.
        new Column<>("target", row -> row.target >= 0 || isMovable(row) ? row.target : row.host),
        new Column<>("cores", row -> row.vm.getPesNumber()),
        new Column<>("mips", row -> row.vm.getTotalMipsCapacity()),
        new Column<>("ram_mb", row -> row.vm.getRam().getCapacity()),
        new Column<>("demand_mips", row -> row.demandMips),
        new Column<>("served_share", row -> row.intervalsRun > 0 ? 1 : 0),
        new Column<>("intervals_run", row -> row.intervalsRun),
        new Column<>(
            "remaining_s",
            row ->
                Math.min(
                    row.vm.getLifeTime() - (row.host < 0 ? 0 : row.vm.getTotalExecutionTime()),
                    Tables.FOR_EVER_S)),
        new Column<>("slack_s", row -> 0),
        new Column<>("migration_left_s", row -> 0),
        new Column<>("age_s", row -> row.vm.getSimulation().clock() - row.sinceS),
        new Column<>("batch", row -> -1));
  }

  private List<Column<Machine>> hostColumns() {
    return List.of(
        new Column<>("type", each -> each.type),
        new Column<>("on", each -> each.host.isActive() ? 1 : 0),
        new Column<>("cores", this::cores),
        new Column<>("mips", PlacementTables::capacityMips),
        new Column<>("ram_mb", each -> each.host.getRam().getCapacity()),
        new Column<>("free_ram_mb", each -> each.host.getRam().getAvailableResource()),
        new Column<>("bandwidth_mbps", each -> each.host.getBw().getCapacity()),
        new Column<>("price_per_h", each -> 0),
        new Column<>("demand_mips", each -> each.demandMips),
        new Column<>(
            "power_w",
            each ->
                each.host.isActive()
                    ? Usage.powerW(each.host, each.demandMips / capacityMips(each))
                    : 0),
        new Column<>("vms", each -> each.host.getVmList().size()),
        new Column<>("free_cores", each -> Tables.UNLIMITED_CORES));
  }

  /** A limit that has no column, such as bandwidth, shows as too few cores for the refused VM. */
  private double cores(Machine machine) {
    long cores = Room.cores(machine.host);
    return refused == null || Room.forNew(machine.host, refused)
        ? cores
        : Math.min(cores, refused.getPesNumber() - 1);
  }

  /** Never 0, since agents divide by it. */
  private static double capacityMips(Machine machine) {
    return Math.max(machine.mips * machine.host.getWorkingPesNumber(), 1);
  }

  private void writeVms(List<Row> rows, ByteBuffer out) {
    for (var row : rows) {
      int start = out.position();
      Column.write(vmColumns, row, out);
      Column.write(attachment.declared.vms, row == null ? null : row.vm, out);
      for (int column = 1; row == null && column <= 3; column++) {
        out.putDouble(start + column * Double.BYTES, -1); // no id, host or target
      }
    }
  }

  private void writeHosts(ByteBuffer out) {
    for (var machine : machines) {
      Column.write(hostColumns, machine, out);
      Column.write(attachment.declared.hosts, machine.host, out);
    }
  }

  private void writeHistory(ByteBuffer bytes) {
    var out = bytes.asFloatBuffer();
    var none = new float[History.LENGTH];
    slots.rows.forEach(row -> out.put(row == null ? none : row.history.values));
  }

  private void writeMask(ByteBuffer out) {
    for (var row : slots.rows) {
      for (int host = 0; host < hosts.size(); host++) {
        out.put((byte) (row != null && allows(row, host) ? 1 : 0));
      }
    }
  }
}
