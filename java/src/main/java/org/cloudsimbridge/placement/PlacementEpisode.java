package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.cloudsimbridge.engine.PassiveBroker;
import org.cloudsimbridge.engine.SteppedSimulation;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Logs;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.datacenters.Datacenter;

/** The loop of intervals: admit arrivals, apply the action, simulate, and account. */
public final class PlacementEpisode implements Episode {
  final TracedVm[] slots;
  final List<PooledHost> hosts = new ArrayList<>();
  final Decoder decoder;

  /** VMs that have arrived and have no slot yet. */
  final ArrayDeque<TracedVm> queue = new ArrayDeque<>();

  /** Arrivals to the datacenter, as a share of the slots. */
  final History arrivalHistory = new History(1);

  Reward lastReward = Reward.NONE;
  Totals lastTotals = Totals.NONE;

  private final PlacementScenario scenario;
  private final SteppedSimulation simulation = new SteppedSimulation();
  private final PassiveBroker broker = new PassiveBroker(simulation);
  private final MigratingDatacenter datacenter;
  private final Arrivals arrivals;
  private final Metrics metrics = new Metrics();
  private final Journal journal;
  private final EnergyBound bound;
  private double boundJ;
  private int interval;
  private int arrived;
  private int finished;
  private int late;

  /** {@code bound} is null where none is wanted. */
  PlacementEpisode(
      PlacementScenario scenario,
      double[][] powerTablesW,
      EnergyBound bound,
      Arrivals arrivals,
      boolean matrix,
      Logs logs) {
    this.scenario = scenario;
    this.arrivals = arrivals;
    this.bound = bound;
    journal = new Journal(logs);
    slots = new TracedVm[scenario.getSlots()];
    for (int index = 0; index < scenario.getHostsCount(); index++) {
      hosts.add(new PooledHost(index, scenario, powerTablesW[scenario.getHosts(index)]));
    }
    var events = new Events();
    datacenter = new MigratingDatacenter(simulation, hosts, scenario, events);
    decoder = new Decoder(slots, datacenter, matrix, scenario.getCpuCeiling(), events);
    simulation.startSync();
    simulation.advanceTo(0);
    admit();
  }

  @Override
  public void accept(ByteBuffer action) {
    decoder.accept(action);
  }

  @Override
  public double step() {
    decoder.apply();
    var meter = new Meter();
    for (var vm : slots) {
      if (vm != null && vm.host != null) {
        vm.beginInterval(interval);
      } else if (vm != null) {
        waitThroughInterval(vm, meter);
      }
    }
    journal.decisions(interval, slots);
    int finishedBefore = finished;
    int lateBefore = late;
    datacenter.runUntil((interval + 1) * scenario.getIntervalS());

    int running = 0;
    boolean overdue = late > lateBefore;
    for (var vm : slots) {
      overdue |= vm != null && vm.task.overdue();
      if (vm != null && vm.host != null) {
        vm.endInterval(scenario.getIntervalS());
        running++;
      }
    }
    interval++;
    admit();
    account(meter, running, overdue);
    lastTotals =
        new Totals(scenario.getIntervalS(), meter, finished - finishedBefore, late - lateBefore);
    if (ended()) {
      cutOff();
    }
    return lastReward.total();
  }

  @Override
  public boolean ended() {
    return interval == scenario.getIntervals();
  }

  @Override
  public Map<String, Object> summary() {
    var summary = metrics.summary(hosts);
    if (bound != null) {
      summary.put("energy_bound_kwh", boundJ / Metrics.J_PER_KWH);
    }
    return summary;
  }

  @Override
  public Datacenter datacenter() {
    return datacenter;
  }

  private void admit() {
    int before = arrived;
    for (var next = arrivals.nextBy(simulation.clock());
        next != null;
        next = arrivals.nextBy(simulation.clock())) {
      queue.add(new TracedVm(next, interval, scenario, broker));
      arrived++;
    }
    arrivalHistory.shift();
    arrivalHistory.setLast(0, (double) (arrived - before) / slots.length);
    for (int slot = 0; slot < slots.length && !queue.isEmpty(); slot++) {
      if (slots[slot] == null) {
        slots[slot] = queue.poll();
        slots[slot].slot = slot;
        slots[slot].task.release(scenario.getDeadlineFactor());
      }
    }
  }

  private void waitThroughInterval(TracedVm vm, Meter meter) {
    double spanS = scenario.getIntervalS();
    double demandedMi = vm.traceMips(interval) * spanS;
    vm.task.lostS += spanS;
    meter.taskS += spanS;
    meter.lostS += spanS;
    meter.demandedMi += demandedMi;
    meter.unservedMi += demandedMi;
  }

  private void account(Meter meter, int running, boolean overdue) {
    hosts.forEach(host -> meter.add(host.meter));
    lastReward = Reward.of(scenario, meter, overdue);
    metrics.interval(meter, lastReward.total(), hosts);
    int waiting = queue.size();
    for (var vm : slots) {
      waiting += vm != null && vm.host == null ? 1 : 0;
    }
    var census = new Journal.Census(arrived, finished, late, running, waiting, queue.size());
    journal.interval(interval - 1, scenario.getIntervalS(), meter, census, lastReward, hosts);
    for (var host : hosts) {
      if (host.meter.hostOnS > 0) {
        host.meter = new Meter();
      }
    }
  }

  /** Records what the end of the episode leaves unfinished. */
  private void cutOff() {
    for (var vm : slots) {
      if (vm != null) {
        record(vm);
      }
      if (vm != null && vm.migration != null) {
        journal.migration(vm.migration, "unfinished");
      }
    }
    for (var vm : queue) {
      vm.task.release(scenario.getDeadlineFactor()); // as if a slot came free now
      record(vm);
    }
  }

  private void record(TracedVm vm) {
    metrics.task(vm);
    journal.task(vm);
  }

  private final class Events implements MigratingDatacenter.Observer, Decoder.Observer {
    @Override
    public void departed(TracedVm vm) {
      slots[vm.slot] = null;
      finished++;
      late += vm.task.overdue() ? 1 : 0;
      record(vm);
    }

    @Override
    public void migrationEnded(Migration migration, boolean arrived) {
      journal.migration(migration, arrived ? "arrived" : "departed");
      if (arrived) {
        journal.stay(migration.vm(), migration.source());
      }
    }

    @Override
    public void served(double spanS, double mips, double ramMb) {
      if (bound != null) {
        boundJ += spanS * bound.powerW(mips, ramMb);
      }
    }

    @Override
    public void overruled(TracedVm vm, PooledHost wanted, PooledHost given, Decoder.Reason reason) {
      metrics.overruled(given == vm.host);
      journal.overruled(vm, wanted, given, reason);
    }
  }
}
