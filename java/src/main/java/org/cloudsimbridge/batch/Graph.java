package org.cloudsimbridge.batch;

import java.nio.DoubleBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntPredicate;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.BatchScenario;

/** An episode's tasks, and the edges between them. */
final class Graph {
  final int tasks;
  final int vms;
  final DoubleBuffer length;
  final DoubleBuffer releaseS;
  final DoubleBuffer deadlineS;
  final int[] parent; // [edges]
  final int[] child; // [edges]
  final double[] transferS; // [edges]
  final int[][] edgesInto; // [tasks]
  final int[][] edgesFrom; // [tasks]

  /** Each after its parents. */
  final int[] topological;

  private final double[] mips;
  private final DoubleBuffer runS;
  private final DoubleBuffer slowdown;

  Graph(BatchScenario scenario, Tensors workload) {
    tasks = workload.rows("length", "release_s", "deadline_s", "slowdown");
    vms = scenario.getVmsCount();
    int edges = workload.rows("parent", "child", "data_mb");
    Require.range("the number of tasks", tasks, scenario.getTasks(), scenario.getTasks());
    Require.range("the number of edges", edges, 0, scenario.getEdges());
    mips = scenario.getVmsList().stream().mapToDouble(BatchScenario.Vm::getMips).toArray();
    length = workload.doubles("length");
    releaseS = workload.doubles("release_s");
    deadlineS = workload.doubles("deadline_s");
    slowdown = workload.doubles("slowdown");
    runS = workload.doubles("run_s");
    Require.that(
        runS.limit() == 0 || runS.limit() == (long) tasks * vms,
        "run_s needs an entry for each task and VM");
    for (int task = 0; task < tasks; task++) {
      check(task);
    }
    parent = new int[edges];
    child = new int[edges];
    transferS = new double[edges];
    workload.ints("parent").get(parent);
    workload.ints("child").get(child);
    workload.doubles("data_mb").get(transferS);
    for (int edge = 0; edge < edges; edge++) {
      Require.atLeast("an edge's data_mb", transferS[edge], 0);
      transferS[edge] *= 8 / scenario.getBandwidthMbps();
    }
    edgesInto = edgesBy(child);
    edgesFrom = edgesBy(parent);
    topological = inOrder(task -> true, task -> false, new double[tasks]);
    Require.that(topological.length == tasks, "the workload's edges form a cycle");
  }

  double estimateS(int task, int vm) {
    return runS.limit() == 0 ? length.get(task) / mips[vm] : runS.get(task * vms + vm);
  }

  double trueS(int task, int vm) {
    return estimateS(task, vm) * slowdown.get(task);
  }

  /**
   * The chosen tasks by rank, but each after its parents. One is left out if a parent is neither
   * chosen nor done with.
   */
  int[] inOrder(IntPredicate chosen, IntPredicate doneWith, double[] ranks) {
    var free =
        new PriorityQueue<Integer>(
            Comparator.<Integer>comparingDouble(task -> ranks[task])
                .thenComparingInt(task -> task));
    var waitsFor = new int[tasks];
    for (int task = 0; task < tasks; task++) {
      for (int edge : edgesInto[task]) {
        waitsFor[task] += doneWith.test(parent[edge]) ? 0 : 1;
      }
      if (waitsFor[task] == 0 && chosen.test(task)) {
        free.add(task);
      }
    }
    var order = new int[tasks];
    int count = 0;
    while (!free.isEmpty()) {
      int task = order[count++] = free.poll();
      for (int edge : edgesFrom[task]) {
        if (--waitsFor[child[edge]] == 0 && chosen.test(child[edge])) {
          free.add(child[edge]);
        }
      }
    }
    return Arrays.copyOf(order, count);
  }

  private void check(int task) {
    Require.atLeast("a task's length", length.get(task), 0);
    Require.atLeast("a task's release_s", releaseS.get(task), 0);
    Require.that(deadlineS.get(task) >= 0, "a task's deadline_s must be 0 or more");
    Require.positive("a task's slowdown", slowdown.get(task));
    double leastS = Double.POSITIVE_INFINITY;
    for (int vm = 0; vm < vms; vm++) {
      leastS = Math.min(leastS, estimateS(task, vm));
    }
    Require.atLeast("a task's least run_s", leastS, 0);
  }

  private int[][] edgesBy(int[] ends) {
    var counts = new int[tasks];
    for (int task : ends) {
      Require.range("an edge's task", task, 0, tasks - 1);
      counts[task]++;
    }
    var lists = Arrays.stream(counts).mapToObj(int[]::new).toArray(int[][]::new);
    for (int edge = ends.length - 1; edge >= 0; edge--) {
      lists[ends[edge]][--counts[ends[edge]]] = edge;
    }
    return lists;
  }
}
