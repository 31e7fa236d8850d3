package org.cloudsimbridge.batch;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.cloudsimbridge.engine.PassiveBroker;
import org.cloudsimbridge.engine.QueueingDatacenter;
import org.cloudsimbridge.engine.QueueingVm;
import org.cloudsimbridge.engine.SteppedSimulation;
import org.cloudsimbridge.engine.TimedCloudlet;
import org.cloudsimbridge.v1.BatchScenario;

/** Runs each VM's tasks in the order given, each once it is released and its data are there. */
final class Execution {
  final Graph graph;
  final List<QueueingVm> vms = new ArrayList<>();
  final QueueingDatacenter datacenter;

  // Each [tasks]. A finish is an estimate until the task has ended.
  final int[] vmOf;
  final double[] startS;
  final double[] finishS;
  final boolean[] isReady;

  /** [vms], likewise with estimates. */
  final double[] busyS;

  int assigned;
  int finished;
  double lateS;

  private final SteppedSimulation simulation = new SteppedSimulation();
  private final List<ArrayDeque<Integer>> orders = new ArrayList<>();

  /** The tasks that have become ready while they had no VM, oldest first. */
  private final ArrayDeque<Integer> ready = new ArrayDeque<>();

  private final double[] assignedS; // [tasks]
  private final int[] waitsFor; // [tasks]
  private final boolean[] taken; // [vms]: by a task that runs, or whose data are on their way
  private int unreleased;
  private boolean changed;

  Execution(BatchScenario scenario, Graph graph) {
    this.graph = graph;
    var broker = new PassiveBroker(simulation);
    for (var spec : scenario.getVmsList()) {
      vms.add(new QueueingVm(vms.size(), spec.getMips(), broker));
      orders.add(new ArrayDeque<>());
    }
    vmOf = new int[graph.tasks];
    Arrays.fill(vmOf, -1);
    startS = new double[graph.tasks];
    finishS = new double[graph.tasks];
    assignedS = new double[graph.tasks];
    isReady = new boolean[graph.tasks];
    busyS = new double[graph.vms];
    taken = new boolean[graph.vms];
    waitsFor = Arrays.stream(graph.edgesInto).mapToInt(edges -> edges.length).toArray();
    datacenter = new QueueingDatacenter(simulation, vms, this::finish);
    simulation.startSync();
    simulation.advanceTo(0);
    for (int task = 0; task < graph.tasks; task++) {
      if (waitsFor[task] == 0) {
        release(task);
      }
    }
  }

  double clockS() {
    return simulation.clock();
  }

  /** The one that has been ready for longest and has no VM, or -1. */
  int nextReady() {
    while (!ready.isEmpty() && vmOf[ready.peek()] >= 0) {
      ready.poll();
    }
    return ready.isEmpty() ? -1 : ready.peek();
  }

  /** Whether nothing more would happen without a decision. */
  boolean isStill() {
    return assigned == finished && unreleased == 0;
  }

  /** Its parents must have their VMs. */
  void assign(int task, int vm) {
    finishS[task] = expectedStartS(task, vm) + graph.estimateS(task, vm);
    vms.get(vm).freeAtS = finishS[task];
    busyS[vm] += graph.estimateS(task, vm);
    vmOf[task] = vm;
    assignedS[task] = clockS();
    assigned++;
    orders.get(vm).add(task);
    proceed(vm);
  }

  /** If it were given this VM now. */
  double expectedStartS(int task, int vm) {
    return Math.max(vms.get(vm).freeAtS, dataAtS(task, vm, clockS()));
  }

  /**
   * Simulates until a task ends or is released while one waits for a VM, or until all have ended.
   */
  void advance() {
    changed = false;
    simulation.advanceTo(
        Double.MAX_VALUE, () -> finished == graph.tasks || (changed && nextReady() >= 0));
  }

  /** Data leave a parent's VM once it has ended and their destination is known. */
  private double dataAtS(int task, int vm, double knownS) {
    double timeS = Math.max(knownS, graph.releaseS.get(task));
    for (int edge : graph.edgesInto[task]) {
      int parent = graph.parent[edge];
      timeS =
          Math.max(
              timeS,
              Math.max(finishS[parent], knownS) + (vmOf[parent] == vm ? 0 : graph.transferS[edge]));
    }
    return timeS;
  }

  private void proceed(int vm) {
    var task = orders.get(vm).peek();
    if (taken[vm] || task == null || waitsFor[task] > 0) {
      return;
    }
    taken[vm] = true;
    double timeS = dataAtS(task, vm, assignedS[task]);
    if (timeS <= clockS()) {
      start(task, vm);
    } else {
      datacenter.at(timeS, () -> start(task, vm));
    }
  }

  private void start(int task, int vm) {
    startS[task] = clockS();
    datacenter.submit(
        new TimedCloudlet(task, graph.length.get(task), vms.get(vm), graph.trueS(task, vm)));
  }

  private void finish(TimedCloudlet cloudlet) {
    int task = (int) cloudlet.getId();
    int vm = vmOf[task];
    orders.get(vm).poll();
    // The surprise shifts what is expected of the tasks behind it.
    double surpriseS = cloudlet.executionS - graph.estimateS(task, vm);
    vms.get(vm).freeAtS = orders.get(vm).isEmpty() ? clockS() : vms.get(vm).freeAtS + surpriseS;
    busyS[vm] += surpriseS;
    finishS[task] = clockS();
    lateS += Math.max(0, clockS() - graph.deadlineS.get(task));
    changed = true;
    finished++;
    taken[vm] = false;
    for (int edge : graph.edgesFrom[task]) {
      if (--waitsFor[graph.child[edge]] == 0) {
        release(graph.child[edge]);
      }
    }
    proceed(vm);
  }

  /** Its parents have ended. */
  private void release(int task) {
    if (vmOf[task] >= 0) {
      proceed(vmOf[task]);
    } else if (graph.releaseS.get(task) <= clockS()) {
      offer(task);
    } else {
      unreleased++;
      datacenter.at(
          graph.releaseS.get(task),
          () -> {
            unreleased--;
            offer(task);
          });
    }
  }

  private void offer(int task) {
    ready.add(task);
    isReady[task] = changed = true;
  }
}
