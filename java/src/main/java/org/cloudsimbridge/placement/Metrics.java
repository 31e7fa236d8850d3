package org.cloudsimbridge.placement;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers an episode's summary. */
final class Metrics {
  static final double J_PER_KWH = 3.6e6;

  private final Meter total = new Meter();
  private final Mean violations = new Mean();
  private final Mean responseS = new Mean();
  private final Mean degradation = new Mean();
  private final Mean loadVariance = new Mean();
  private final Mean queueWaitS = new Mean();
  private double runDemandMi;
  private double degradedMi;
  private int queued;
  private double makespanS;
  private double idealMakespanS;
  private double reward;
  private int finished;
  private int unfinished;
  private int refusals;
  private int secondChoices;

  /** Call before the hosts' meters are cleared. */
  void interval(Meter interval, double intervalReward, List<PooledHost> hosts) {
    total.add(interval);
    reward += intervalReward;
    int on = 0;
    double sum = 0;
    double squares = 0;
    for (var host : hosts) {
      if (host.meter.hostOnS > 0) {
        double load = host.meanLoad();
        on++;
        sum += load;
        squares += load * load;
      }
    }
    if (on > 0) {
      loadVariance.add(Math.max(0, squares / on - (sum / on) * (sum / on)));
    }
  }

  /** Counts a task that has just ended, or that the end of the episode has cut off. */
  void task(TracedVm vm) {
    var task = vm.task;
    finished += task.isFinished() ? 1 : 0;
    unfinished += task.isFinished() ? 0 : 1;
    if (task.isFinished() || task.overdue()) {
      violations.add(task.overdue() ? 1 : 0);
    }
    double finishS = task.isFinished() ? task.getFinishTime() : task.earliestFinishS();
    responseS.add(finishS - vm.arrival.timeS());
    makespanS = Math.max(makespanS, finishS);
    idealMakespanS = Math.max(idealMakespanS, task.releaseS + task.durationS);
    queueWaitS.add(vm.queueWaitS());
    queued += vm.queueWaitS() > 0 ? 1 : 0;
    runDemandMi += vm.demandedMi;
    degradedMi += vm.degradedMi;
    if (vm.demandedMi > 0) {
      degradation.add(vm.degradedMi / vm.demandedMi);
    }
  }

  void overruled(boolean stays) {
    refusals += stays ? 1 : 0;
    secondChoices += stays ? 0 : 1;
  }

  Map<String, Object> summary(List<PooledHost> hosts) {
    var overload = new Mean();
    hosts.stream()
        .filter(host -> host.onS > 0)
        .forEach(host -> overload.add(host.overloadS / host.onS));
    Double slatah = overload.value();
    Double pdm = degradation.value();
    Double slatahPooled = Mean.ratio(total.overloadS, total.hostOnS);
    Double pdmPooled = Mean.ratio(degradedMi, runDemandMi);
    double energyKwh = total.energyJ / J_PER_KWH;
    var summary = new LinkedHashMap<String, Object>();
    summary.put("energy_kwh", energyKwh);
    summary.put("cost", total.cost);
    summary.put("migrations", total.migrations);
    summary.put("migration_time_s", total.migrationS);
    summary.put("unserved_share", Mean.ratio(total.unservedMi, total.demandedMi));
    summary.put("sla_violation_rate", violations.value());
    summary.put("slatah", slatah);
    summary.put("pdm", pdm);
    summary.put("slav", product(slatah, pdm));
    summary.put("esv", product(energyKwh, product(slatah, pdm)));
    summary.put("overload_time_share", slatahPooled);
    summary.put("pdm_pooled", pdmPooled);
    summary.put("esv_pooled", product(energyKwh, product(slatahPooled, pdmPooled)));
    summary.put("makespan_s", finished + unfinished == 0 ? null : makespanS);
    summary.put("normalized_makespan", Mean.ratio(makespanS, idealMakespanS));
    summary.put("load_variance", loadVariance.value());
    summary.put("mean_response_s", responseS.value());
    summary.put("queue_wait_s", queueWaitS.value());
    summary.put("tasks_queued", queued);
    summary.put("tasks_arrived", finished + unfinished);
    summary.put("tasks_finished", finished);
    summary.put("tasks_unfinished", unfinished);
    summary.put("refusals", refusals);
    summary.put("second_choices", secondChoices);
    summary.put("reward", reward);
    return summary;
  }

  private static Double product(Double first, Double second) {
    return first == null || second == null ? null : first * second;
  }
}
