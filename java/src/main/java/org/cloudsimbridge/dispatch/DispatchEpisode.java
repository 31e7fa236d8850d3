package org.cloudsimbridge.dispatch;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.cloudsimbridge.engine.PassiveBroker;
import org.cloudsimbridge.engine.QueueingDatacenter;
import org.cloudsimbridge.engine.QueueingVm;
import org.cloudsimbridge.engine.SteppedSimulation;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Logs;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimplus.datacenters.Datacenter;

/** Shows the agent one job at a time, and sends it where the agent says. */
public final class DispatchEpisode implements Episode {
  final List<QueueingVm> vms = new ArrayList<>();

  /** The job to decide on, or null once there is none. */
  Jobs.Arrival arrival;

  Totals lastTotals = Totals.NONE;

  private final DispatchScenario scenario;
  private final SteppedSimulation simulation = new SteppedSimulation();
  private final QueueingDatacenter datacenter;
  private final Jobs jobs;
  private final CsvLog log;

  /** In order of arrival, which is the order of the log. */
  private final ArrayDeque<Job> unrecorded = new ArrayDeque<>();

  private final double[] responsesS; // [jobs]

  private int chosenVm;
  private int finished;
  private int successes;
  private double totalResponseS;
  private double totalCost;
  private double totalReward;

  DispatchEpisode(DispatchScenario scenario, Jobs jobs, Logs logs) {
    this.scenario = scenario;
    this.jobs = jobs;
    responsesS = new double[jobs.count()];
    log =
        logs.open("jobs", "job,arrival_s,type,length,deadline_s,vm,start_s,finish_s,cost,success");
    var broker = new PassiveBroker(simulation);
    for (var spec : scenario.getVmsList()) {
      vms.add(new QueueingVm(vms.size(), scenario.getBaseMips() * spec.getSpeed(), broker));
    }
    datacenter = new QueueingDatacenter(simulation, vms, job -> {});
    simulation.startSync();
    advance();
  }

  @Override
  public void accept(ByteBuffer action) {
    chosenVm = action.getInt();
    Require.range("the action's VM", chosenVm, 0, vms.size() - 1);
  }

  @Override
  public double step() {
    var vm = vms.get(chosenVm);
    var spec = scenario.getVms(chosenVm);
    double slowdown = arrival.io() == spec.getIo() ? 1 : scenario.getMismatchFactor();
    double executionS =
        slowdown * arrival.length() / vm.getMips(); // equation 5, less its stray half
    double cost = scenario.getStartCost() + spec.getPrice() * executionS; // equation 6
    var job = new Job(arrival, vm, executionS, cost);
    // No later job can pass this one in the queue, so its reward is known now.
    lastTotals = new Totals(waitS(vm), executionS, arrival.deadlineS(), cost);
    double reward = reward(job, lastTotals.responseS());
    vm.freeAtS = Math.max(vm.freeAtS, clockS()) + executionS;
    datacenter.submit(job);
    unrecorded.add(job);
    totalReward += reward;
    advance();
    return reward;
  }

  @Override
  public boolean ended() {
    return arrival == null;
  }

  @Override
  public Map<String, Object> summary() {
    var summary = new LinkedHashMap<String, Object>();
    summary.put("mean_response_s", totalResponseS / finished);
    Arrays.sort(responsesS);
    // By nearest rank: the response that 99% of the jobs do not exceed.
    summary.put("p99_response_s", responsesS[(int) ((99L * finished - 1) / 100)]);
    summary.put("max_response_s", responsesS[finished - 1]);
    summary.put("makespan_s", clockS());
    summary.put("success_rate", (double) successes / finished);
    summary.put("mean_cost", totalCost / finished);
    summary.put("jobs", finished);
    summary.put("reward", totalReward);
    return summary;
  }

  @Override
  public Datacenter datacenter() {
    return datacenter;
  }

  double clockS() {
    return simulation.clock();
  }

  double waitS(QueueingVm vm) {
    return Math.max(0, vm.freeAtS - clockS());
  }

  private double reward(Job job, double responseS) {
    var reward = scenario.getReward();
    double penalty = reward.getPenaltyPerLateS() * Math.max(0, responseS - job.arrival.deadlineS());
    if (reward.getEquation13()) {
      return (1 + Math.exp(-reward.getK() * job.cost)) * job.executionS / responseS - penalty;
    }
    double nominalS = job.arrival.length() / scenario.getBaseMips();
    return (1 + Math.exp(reward.getCostOffset() - job.cost)) * nominalS / responseS - penalty;
  }

  /** Simulates up to the next arrival or, after the last, until every queue is empty. */
  private void advance() {
    arrival = jobs.next();
    simulation.advanceTo(
        arrival != null
            ? arrival.timeS()
            : vms.stream().mapToDouble(vm -> vm.freeAtS).max().orElseThrow());
    while (!unrecorded.isEmpty() && unrecorded.peek().isFinished()) {
      record(unrecorded.poll());
    }
  }

  private void record(Job job) {
    var request = job.arrival;
    // Not finish minus arrival, whose rounding would fail a job that takes exactly its deadline.
    double responseS = (job.getStartTime() - request.timeS()) + job.executionS;
    boolean success = responseS <= request.deadlineS();
    responsesS[finished++] = responseS;
    successes += success ? 1 : 0;
    totalResponseS += responseS;
    totalCost += job.cost;
    if (log != null) {
      log.row(
          request.id(),
          request.timeS(),
          request.io() ? "io" : "cpu",
          request.length(),
          request.deadlineS(),
          job.getVm().getId(),
          job.getStartTime(),
          job.getFinishTime(),
          job.cost,
          success ? 1 : 0);
    }
  }
}
