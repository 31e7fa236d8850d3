package org.cloudsimbridge.placement;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.cloudsimbridge.v1.PlacementScenario;

/** The slots, and the VMs that have arrived and have no host yet. */
final class Lobby {
  /** A VM that has no slot, with the interval and the time at which it was admitted. */
  record Queued(Arrival arrival, int interval, double timeS) {}

  final TracedVm[] slots;
  final ArrayDeque<Queued> queue = new ArrayDeque<>();

  /** Those with a slot and no host, the longest waiting first. */
  final List<TracedVm> unplaced = new ArrayList<>();

  /** Those of them that {@code new_vms} shows. */
  final List<TracedVm> offered = new ArrayList<>();

  final PlacementScenario scenario;

  /** Whether VMs that run must stay in this decision. They may move at an interval's first. */
  boolean pinned;

  private final Function<Queued, TracedVm> create;

  /** The hosts that may have room for a VM that was turned away. */
  private final Set<PooledHost> freed = new LinkedHashSet<>();

  private boolean hasEvicted;
  private int taken;

  /** No slot below it is free. */
  private int firstFree;

  Lobby(PlacementScenario scenario, Function<Queued, TracedVm> create) {
    this.scenario = scenario;
    this.create = create;
    slots = new TracedVm[scenario.getSlots()];
  }

  int running() {
    return taken - unplaced.size();
  }

  int waiting() {
    return queue.size() + unplaced.size();
  }

  void fillSlots() {
    for (; firstFree < slots.length && !queue.isEmpty(); firstFree++) {
      if (slots[firstFree] == null) {
        var vm = create.apply(queue.poll());
        vm.slot = firstFree;
        slots[firstFree] = vm;
        unplaced.add(vm);
        taken++;
      }
    }
  }

  void vacate(TracedVm vm) {
    slots[vm.slot] = null;
    firstFree = Math.min(firstFree, vm.slot);
    taken--;
  }

  void freed(PooledHost host) {
    if (scenario.hasReplay() && waiting() > 0) {
      freed.add(host);
    }
  }

  boolean mayHaveRoom() {
    return !freed.isEmpty() || hasEvicted;
  }

  void takeBack(TracedVm evicted) {
    unplaced.add(evicted);
    hasEvicted = true;
  }

  /** Lists the VMs to decide on. A request that was turned away comes back once it may fit. */
  void offer() {
    offered.clear();
    hasEvicted = false;
    if (!scenario.hasReplay()) {
      offered.addAll(unplaced);
      offered.sort(Comparator.comparingInt(vm -> vm.slot));
      return;
    }
    for (int i = 0;
        i < unplaced.size() && offered.size() < scenario.getReplay().getOffered();
        i++) {
      if (!unplaced.get(i).turnedAway || fitsFreedHost(unplaced.get(i))) {
        offered.add(unplaced.get(i));
      }
    }
    if (offered.isEmpty()) {
      freed.clear();
    }
  }

  private boolean fitsFreedHost(TracedVm vm) {
    for (var host : freed) {
      if (host.canHold(vm)) {
        return true;
      }
    }
    return false;
  }
}
