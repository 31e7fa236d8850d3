package org.cloudsimbridge.batch;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * A time before which no schedule can end: the longer of the longest path, on its best VMs and with
 * its transfers, and the work that must fit between some start and the end.
 */
final class MakespanBound {
  private static final int ROUNDS = 60;
  private static final long MOST_STEPS = 30_000_000;

  private MakespanBound() {}

  static double of(Graph graph) {
    var headS = new double[graph.tasks];
    var tailS = new double[graph.tasks];
    double boundS = longestPathS(graph, true, headS);
    longestPathS(graph, false, tailS);
    var workS = workS(graph);
    return Math.max(boundS, Math.max(squeezed(headS, workS, tailS), squeezed(tailS, workS, headS)));
  }

  /** Fills in the least time before each task starts, or if not forward, after it ends. */
  private static double longestPathS(Graph graph, boolean forward, double[] leadS) {
    var endS = new double[graph.tasks][graph.vms];
    var leastEndS = new double[graph.tasks];
    for (int step = 0; step < graph.tasks; step++) {
      int task = graph.topological[forward ? step : graph.tasks - 1 - step];
      var ends = endS[task];
      Arrays.fill(ends, forward ? graph.releaseS.get(task) : 0);
      for (int edge : (forward ? graph.edgesInto : graph.edgesFrom)[task]) {
        int other = (forward ? graph.parent : graph.child)[edge];
        for (int vm = 0; vm < graph.vms; vm++) {
          ends[vm] =
              Math.max(
                  ends[vm], Math.min(endS[other][vm], leastEndS[other] + graph.transferS[edge]));
        }
      }
      leadS[task] = leastEndS[task] = Double.POSITIVE_INFINITY;
      for (int vm = 0; vm < graph.vms; vm++) {
        leadS[task] = Math.min(leadS[task], ends[vm]);
        ends[vm] += graph.trueS(task, vm);
        leastEndS[task] = Math.min(leastEndS[task], ends[vm]);
      }
    }
    return Arrays.stream(leastEndS).max().orElseThrow();
  }

  /**
   * With any weights of the VMs that add up to 1, their weighted mean busy time is at least the sum
   * of these. It starts from weights by speed, which are the best unless a table gives the times.
   */
  private static double[] workS(Graph graph) {
    var weights = new double[graph.vms];
    for (int vm = 0; vm < graph.vms; vm++) {
      double totalS = 0;
      for (int task = 0; task < graph.tasks; task++) {
        totalS += Double.isFinite(graph.trueS(task, vm)) ? graph.trueS(task, vm) : 0;
      }
      weights[vm] = totalS > 0 ? 1 / totalS : 1;
    }
    double[] best = null;
    long rounds = Math.max(1, Math.min(ROUNDS, MOST_STEPS / graph.tasks / graph.vms));
    for (int round = 0; round < rounds; round++) {
      var busyS = new double[graph.vms];
      var workS = weighted(graph, weights, busyS);
      best = best == null || Arrays.stream(workS).sum() > Arrays.stream(best).sum() ? workS : best;
      double mostS = Math.max(Arrays.stream(busyS).max().orElseThrow(), Double.MIN_NORMAL);
      for (int vm = 0; vm < graph.vms; vm++) {
        weights[vm] *= Math.exp((busyS[vm] / mostS - 1) / (1 + round / 3.0));
      }
    }
    return best;
  }

  private static double[] weighted(Graph graph, double[] weights, double[] busyS) {
    double sum = Arrays.stream(weights).sum();
    var workS = new double[graph.tasks];
    for (int task = 0; task < graph.tasks; task++) {
      int best = 0;
      workS[task] = Double.POSITIVE_INFINITY;
      for (int vm = 0; vm < graph.vms; vm++) {
        double seconds = weights[vm] / sum * graph.trueS(task, vm);
        if (seconds < workS[task]) {
          workS[task] = seconds;
          best = vm;
        }
      }
      busyS[best] += graph.trueS(task, best);
    }
    return workS;
  }

  /** The tasks with at least some time before them need that, their work, and their least after. */
  private static double squeezed(double[] beforeS, double[] workS, double[] afterS) {
    double totalS = 0;
    double leastAfterS = Double.POSITIVE_INFINITY;
    double boundS = 0;
    var latestFirst = Comparator.<Integer>comparingDouble(task -> -beforeS[task]);
    for (int task : IntStream.range(0, workS.length).boxed().sorted(latestFirst).toList()) {
      totalS += workS[task];
      leastAfterS = Math.min(leastAfterS, afterS[task]);
      boundS = Math.max(boundS, beforeS[task] + totalS + leastAfterS);
    }
    return boundS;
  }
}
