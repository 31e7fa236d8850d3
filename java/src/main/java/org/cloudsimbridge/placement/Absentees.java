package org.cloudsimbridge.placement;

import java.util.Comparator;
import java.util.PriorityQueue;

/**
 * The VMs that should be running and are not. A request loses all of its mean demand while it
 * waits, or for its whole lifetime if it was rejected, so that turning VMs away never pays.
 */
final class Absentees {
  private record Rejected(Arrival arrival, double endS) {}

  private final PriorityQueue<Rejected> rejected =
      new PriorityQueue<>(Comparator.comparingDouble(Rejected::endS));
  private Meter meter = new Meter();
  private double updatedS;
  private double mips;
  private int count;

  /** What has been lost since the last call. */
  Meter take(double timeS) {
    advanceTo(timeS);
    var taken = meter;
    meter = new Meter();
    return taken;
  }

  /** Counts a wait whose length is known as it begins. */
  void charge(TracedVm vm, double demandMips, double spanS) {
    vm.task.waited(spanS);
    meter.absent(1, demandMips, spanS);
  }

  void add(Arrival vm, double timeS) {
    advanceTo(timeS);
    change(vm, 1);
  }

  void remove(Arrival vm, double timeS) {
    advanceTo(timeS);
    change(vm, -1);
  }

  /** Of one that has been added. */
  void reject(Arrival vm, double endS) {
    rejected.add(new Rejected(vm, endS));
  }

  private void advanceTo(double timeS) {
    while (!rejected.isEmpty() && rejected.peek().endS() <= timeS) {
      integrate(rejected.peek().endS());
      change(rejected.poll().arrival(), -1);
    }
    integrate(timeS);
  }

  private void change(Arrival vm, int sign) {
    count += sign;
    mips = count == 0 ? 0 : mips + sign * vm.load().meanShare() * vm.capacityMips();
  }

  private void integrate(double timeS) {
    meter.absent(count, mips, timeS - updatedS);
    updatedS = timeS;
  }
}
