package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.cloudsimbridge.v1.PlacementScenario;

/** Turns an action into placements and migrations that respect the limits. */
final class Decoder {
  /** Why a VM did not get its first choice. */
  enum Reason {
    FAILED,
    CORES,
    RAM,
    CPU_CEILING,
    MIGRATING,
    NO_MIGRATION,
    NO_CHOICE
  }

  /** Told of each VM that did not get its first choice. Either host may be null. */
  interface Observer {
    void overruled(TracedVm vm, PooledHost wanted, PooledHost given, Reason reason);
  }

  private final PlacementScenario scenario;
  private final Lobby lobby;
  private final TracedVm[] slots;
  private final Actions.Form form;
  private final MigratingDatacenter datacenter;
  private final List<PooledHost> hosts;
  private final Observer observer;
  private final float[] scores; // [slots, hosts], or null where the action is host numbers
  private final int[] numbers; // [slots], or [offered]
  private final long[] order; // [slots]

  // Each [hosts], as flat arrays, since a matrix is checked against them pair by pair.
  private final double[] cores;
  private final long[] freeRamMb;
  private final double[] headroomMips;

  /** A VM that no host could hold in this decision. None as large need look for one. */
  private Arrival unheld;

  /** [slots, hosts]; kept only once it has been asked for. */
  private byte[] usedMask;

  Decoder(
      PlacementScenario scenario,
      Lobby lobby,
      MigratingDatacenter datacenter,
      Actions.Form form,
      Observer observer) {
    this.scenario = scenario;
    this.lobby = lobby;
    this.datacenter = datacenter;
    this.form = form;
    this.observer = observer;
    slots = lobby.slots;
    hosts = datacenter.hosts;
    scores = form == Actions.Form.MATRIX ? new float[slots.length * hosts.size()] : null;
    numbers = new int[form == Actions.Form.NEW_HOSTS ? Placement.offered(scenario) : slots.length];
    order = new long[slots.length];
    cores = new double[hosts.size()];
    freeRamMb = new long[cores.length];
    headroomMips = new double[cores.length];
  }

  void accept(ByteBuffer action) {
    if (scores == null) {
      Actions.readHosts(action, numbers, cores.length);
    } else {
      Actions.readScores(action, scores, cores.length);
    }
  }

  /** Carries out the accepted action, one VM at a time, largest last demand first. */
  void apply() {
    readHosts();
    unheld = null;
    int live = 0;
    if (form == Actions.Form.NEW_HOSTS) {
      for (var vm : lobby.offered) {
        vm.wanted = numbers[live];
        order[live++] = rank(vm);
      }
    } else {
      for (var vm : slots) {
        if (vm != null) {
          vm.wanted = scores == null ? numbers[vm.slot] : best(vm, stay(vm), false);
          if (usedMask != null || !staysPut(vm)) {
            order[live++] = rank(vm);
          }
        }
      }
    }
    Arrays.sort(order, 0, live);
    if (usedMask != null) {
      Arrays.fill(usedMask, (byte) 0);
    }
    for (int i = 0; i < live; i++) {
      var vm = slots[(int) order[i]];
      if (usedMask != null) {
        writeMaskRow(vm, usedMask, vm.slot * cores.length);
      }
      decide(vm);
    }
  }

  /** The hosts that each VM could take now, if no other VM moved. */
  void writeMask(ByteBuffer out) {
    readHosts();
    var row = new byte[cores.length];
    var empty = new byte[cores.length];
    for (var vm : slots) {
      if (vm != null) {
        writeMaskRow(vm, row, 0);
      }
      out.put(vm == null ? empty : row);
    }
  }

  /** The hosts that each VM could take when its turn came in the last step. */
  void writeUsedMask(ByteBuffer out) {
    if (usedMask == null) {
      usedMask = new byte[slots.length * cores.length];
    }
    out.put(usedMask);
  }

  /** The bits of a positive float sort as its value does; ties go to the lower slot. */
  private static long rank(TracedVm vm) {
    return (long) -Float.floatToIntBits((float) vm.demandMips) << 32 | vm.slot;
  }

  private static int stay(TracedVm vm) {
    return vm.host == null ? -1 : vm.host.index;
  }

  private static boolean staysPut(TracedVm vm) {
    return vm.host != null && (vm.wanted == -1 || vm.wanted == vm.host.index);
  }

  private void decide(TracedVm vm) {
    int stay = stay(vm);
    int wanted = vm.wanted;
    if (staysPut(vm)) {
      return;
    }
    if (vm.migration != null) {
      if (wanted != vm.migration.target().index) {
        observer.overruled(vm, hosts.get(wanted), vm.host, Reason.MIGRATING);
      }
      return;
    }
    if (vm.isPinned()) {
      observer.overruled(vm, hosts.get(wanted), vm.host, Reason.NO_MIGRATION);
      return;
    }
    int given = wanted;
    if (wanted == -1 || !acceptable(vm, wanted)) {
      given = scores == null ? stay : best(vm, stay, true);
      if (given == -1) {
        given = firstThatHolds(vm);
      }
      // A new VM's last resort may be the very host that the ceiling ruled out.
      // A request that has to wait is counted once.
      if (given == -1 ? !(vm.turnedAway && scenario.hasReplay()) : given != wanted) {
        observer.overruled(vm, hostOrNull(wanted), hostOrNull(given), reason(vm, wanted));
      }
    }
    vm.turnedAway = given == -1;
    if (given != stay) {
      move(vm, hosts.get(given));
    }
  }

  /** Its highest-scored host, or -1. Ties go to staying, then to the lower number. */
  private int best(TracedVm vm, int stay, boolean acceptableOnly) {
    int row = vm.slot * cores.length;
    if (vm.isPinned()) {
      return stay;
    }
    int best = stay;
    float bestScore = stay == -1 ? Float.NEGATIVE_INFINITY : scores[row + stay];
    for (int host = 0; host < cores.length; host++) {
      if (scores[row + host] > bestScore && (!acceptableOnly || acceptable(vm, host))) {
        best = host;
        bestScore = scores[row + host];
      }
    }
    return best;
  }

  private int firstThatHolds(TracedVm vm) {
    if (unheld != null && Fit.holds(unheld, vm.arrival.cores(), vm.ramMb())) {
      return -1;
    }
    for (int host = 0; host < cores.length; host++) {
      if (Fit.holds(vm.arrival, cores[host], freeRamMb[host])) {
        return host;
      }
    }
    unheld = vm.arrival;
    return -1;
  }

  private boolean acceptable(TracedVm vm, int host) {
    return Fit.holds(vm.arrival, cores[host], freeRamMb[host])
        & vm.demandMips <= headroomMips[host];
  }

  private Reason reason(TracedVm vm, int wanted) {
    if (wanted == -1) {
      return Reason.NO_CHOICE;
    }
    if (hosts.get(wanted).isFailed()) {
      return Reason.FAILED;
    }
    if (!Fit.cores(vm.arrival, cores[wanted])) {
      return Reason.CORES;
    }
    return Fit.ram(vm.arrival, freeRamMb[wanted]) ? Reason.CPU_CEILING : Reason.RAM;
  }

  /** The source gets its CPU back for later VMs, but not its RAM, which it holds to the end. */
  private void move(TracedVm vm, PooledHost target) {
    headroomMips[target.index] -= vm.demandMips;
    if (vm.host == null) {
      datacenter.place(vm, target);
    } else {
      headroomMips[vm.host.index] += vm.demandMips;
      datacenter.requestVmMigration(vm, target);
    }
    freeRamMb[target.index] = target.freeRamMb();
    cores[target.index] = target.roomCores();
  }

  private void readHosts() {
    for (var host : hosts) {
      freeRamMb[host.index] = host.freeRamMb();
      cores[host.index] = host.roomCores();
      headroomMips[host.index] =
          scores == null ? Double.POSITIVE_INFINITY : scenario.getCpuCeiling() * host.capacityMips;
    }
    for (int slot = 0; scores != null && slot < slots.length; slot++) {
      var vm = slots[slot];
      if (vm != null && vm.host != null) {
        headroomMips[(vm.migration == null ? vm.host : vm.migration.target()).index] -=
            vm.demandMips;
      }
    }
  }

  private void writeMaskRow(TracedVm vm, byte[] mask, int row) {
    boolean free = vm.migration == null && !vm.isPinned();
    for (int host = 0; host < cores.length; host++) {
      mask[row + host] = (byte) (free & acceptable(vm, host) ? 1 : 0);
    }
    if (vm.host != null) {
      mask[row + vm.host.index] = 1;
    }
  }

  private PooledHost hostOrNull(int index) {
    return index == -1 ? null : hosts.get(index);
  }
}
