package org.cloudsimbridge.placement;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.cloudsimbridge.v1.PlacementScenario;

/** Gathers an episode's summary. */
final class Metrics {
  static final double J_PER_KWH = 3.6e6;

  private final PlacementScenario scenario;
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
  private int refusals;
  private int secondChoices;

  Metrics(PlacementScenario scenario) {
    this.scenario = scenario;
  }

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
  void task(TracedVm vm, Task.Fate fate) {
    var task = vm.task;
    if (fate == Task.Fate.REJECTED) {
      violations.add(1);
    }
    if (fate == Task.Fate.REJECTED || fate == Task.Fate.TOO_LARGE) {
      return;
    }
    boolean finished = fate == Task.Fate.FINISHED;
    if (finished || task.overdue()) {
      violations.add(task.overdue() ? 1 : 0);
    }
    double nowS = vm.getSimulation().clock();
    // A request may never end, so it counts up to the episode's end.
    double lastS = scenario.hasReplay() ? nowS : Double.POSITIVE_INFINITY;
    double finishS = finished ? nowS : Math.min(lastS, task.earliestFinishS());
    responseS.add(finishS - vm.arrival.timeS());
    makespanS = Math.max(makespanS, finishS);
    idealMakespanS = Math.max(idealMakespanS, Math.min(lastS, task.releaseS + task.durationS));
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

  Map<String, Object> summary(List<PooledHost> hosts, Journal.Census census, double durationS) {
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
    summary.put("carbon_kg", scenario.getGrid().getCarbon() ? total.carbonKg : null);
    summary.put("electricity_cost", scenario.getGrid().getPrice() ? total.bill : null);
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
    summary.put("makespan_s", responseS.value() == null ? null : makespanS);
    summary.put("normalized_makespan", Mean.ratio(makespanS, idealMakespanS));
    summary.put("load_variance", loadVariance.value());
    summary.put("mean_response_s", responseS.value());
    summary.put("queue_wait_s", queueWaitS.value());
    summary.put("tasks_queued", queued);
    summary.put("tasks_arrived", census.arrived());
    summary.put("tasks_finished", census.finished());
    summary.put("tasks_unfinished", census.running() + census.waiting());
    summary.put("tasks_running", census.running());
    summary.put("tasks_waiting", census.waiting());
    summary.put("tasks_rejected", census.rejected());
    summary.put("tasks_evicted", total.evictions);
    summary.put("hosts_on_mean", total.hostOnS / durationS);
    summary.put("refusals", refusals);
    summary.put("second_choices", secondChoices);
    summary.put("reward", reward);
    return summary;
  }

  private static Double product(Double first, Double second) {
    return first == null || second == null ? null : first * second;
  }
}
