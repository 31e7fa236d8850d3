package org.cloudsimbridge.batch;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.BatchScenario;
import org.cloudsimplus.datacenters.Datacenter;

/** Takes the agent's choices, and charges each step for what it adds to the expected totals. */
public final class BatchEpisode implements Episode {
  final Graph graph;
  final Execution execution;
  Totals lastTotals = Totals.NONE;

  private final BatchScenario scenario;
  private final String form;
  private final boolean oneAtATime;
  private final CsvLog log;
  private Totals charged = Totals.NONE;
  private Choices choices;
  private int[] order;
  private int chosenVm;

  BatchEpisode(BatchScenario scenario, Start start) {
    this.scenario = scenario;
    form = start.action();
    oneAtATime = form.equals("vm");
    log = start.logs().open("tasks", "task,vm,release_s,start_s,finish_s,deadline_s");
    graph = new Graph(scenario, start.workload());
    execution = new Execution(scenario, graph);
    if (oneAtATime && execution.nextReady() < 0) {
      execution.advance();
    }
  }

  @Override
  public void accept(ByteBuffer action) {
    if (oneAtATime) {
      chosenVm = action.getInt();
      Require.range("the action's VM", chosenVm, 0, graph.vms - 1);
      requireRuns(execution.nextReady(), chosenVm);
      return;
    }
    choices = Choices.read(action, form, graph.tasks, graph.vms);
    var vmOf = execution.vmOf;
    order =
        graph.inOrder(
            task -> vmOf[task] < 0 && choices.vms()[task] >= 0,
            task -> vmOf[task] >= 0,
            choices.ranks());
    for (int task : order) {
      requireRuns(task, choices.vms()[task]);
    }
    Require.that(
        order.length > 0 || !execution.isStill(),
        "nothing runs, and the action gives no ready task a VM");
  }

  @Override
  public double step() {
    if (oneAtATime) {
      execution.assign(execution.nextReady(), chosenVm);
    } else {
      Arrays.stream(order).forEach(task -> execution.assign(task, choices.vms()[task]));
    }
    if (!oneAtATime || execution.nextReady() < 0) {
      execution.advance();
    }
    var totals = expected();
    lastTotals = totals.minus(charged);
    charged = totals;
    for (int task = 0; log != null && ended() && task < graph.tasks; task++) {
      double deadlineS = graph.deadlineS.get(task);
      log.row(
          task,
          execution.vmOf[task],
          graph.releaseS.get(task),
          execution.startS[task],
          execution.finishS[task],
          Double.isFinite(deadlineS) ? deadlineS : null);
    }
    return lastTotals.reward(scenario.getReward());
  }

  @Override
  public boolean ended() {
    return execution.finished == graph.tasks;
  }

  @Override
  public Map<String, Object> summary() {
    double responseS = 0;
    int late = 0;
    for (int task = 0; task < graph.tasks; task++) {
      responseS += execution.finishS[task] - graph.releaseS.get(task);
      late += execution.finishS[task] > graph.deadlineS.get(task) ? 1 : 0;
    }
    var busyS = Arrays.stream(execution.busyS).summaryStatistics();
    double boundS = MakespanBound.of(graph);
    var summary = new LinkedHashMap<String, Object>();
    summary.put("makespan_s", charged.makespanS());
    summary.put("makespan_bound_s", boundS);
    summary.put("makespan_gap", boundS > 0 ? charged.makespanS() / boundS - 1 : null);
    summary.put("mean_response_s", responseS / graph.tasks);
    summary.put(
        "imbalance",
        busyS.getMax() > 0 ? (busyS.getMax() - busyS.getMin()) / busyS.getAverage() : null);
    summary.put("cost", charged.cost());
    summary.put("energy_kwh", charged.energyJ() / Totals.J_PER_KWH);
    summary.put("tasks", graph.tasks);
    summary.put("tasks_late", late);
    summary.put("reward", charged.reward(scenario.getReward()));
    return summary;
  }

  @Override
  public Datacenter datacenter() {
    return execution.datacenter;
  }

  private void requireRuns(int task, int vm) {
    if (Double.isInfinite(graph.estimateS(task, vm))) {
      throw new IllegalArgumentException(
          "task %d has no run time on VM %d; keep to action_mask".formatted(task, vm));
    }
  }

  /** Of the tasks that have a VM, by their estimates until they have ended. */
  private Totals expected() {
    double makespanS = execution.clockS();
    for (var vm : execution.vms) {
      makespanS = Math.max(makespanS, vm.freeAtS);
    }
    double cost = 0;
    double energyJ = 0;
    for (int vm = 0; vm < graph.vms; vm++) {
      var spec = scenario.getVms(vm);
      double busyS = execution.busyS[vm];
      cost += spec.getPricePerH() * busyS / 3600;
      energyJ += spec.getBusyW() * busyS + spec.getIdleW() * (makespanS - busyS);
    }
    return new Totals(makespanS, cost, energyJ, execution.lateS, execution.finished);
  }
}
