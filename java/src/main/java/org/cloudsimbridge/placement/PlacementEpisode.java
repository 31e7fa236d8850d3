package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.cloudsimbridge.engine.PassiveBroker;
import org.cloudsimbridge.engine.SteppedSimulation;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.datacenters.Datacenter;

/**
 * The loop of decisions: admit arrivals, apply the action, simulate, and account for each interval.
 * A step is one interval, but in a replay it lasts until there is something to decide.
 */
public final class PlacementEpisode implements Episode {
  /** What the agent observes: anything of a running VM, and anything of the last interval. */
  record Looks(boolean atVms, boolean atIntervals) {}

  final PlacementScenario scenario;
  final Lobby lobby;
  final TracedVm[] slots;
  final List<PooledHost> hosts;
  final Decoder decoder;

  /** Arrivals to the datacenter, as a share of the slots. */
  final History arrivalHistory = new History(1);

  Reward lastReward = Reward.NONE;
  Totals lastTotals = Totals.NONE;

  private final SteppedSimulation simulation = new SteppedSimulation();
  private final PassiveBroker broker = new PassiveBroker(simulation);
  private final MigratingDatacenter datacenter;
  private final Arrivals arrivals;
  private final Absentees absentees = new Absentees();
  private final Metrics metrics;
  private final Journal journal;
  private final Looks looks;

  /** Null where there are no signals. */
  private final Grid grid;

  private final boolean replayed;
  private final boolean mayMigrate;
  private Journal.Census before = new Journal.Census(0, 0, 0, 0, 0, 0, 0);
  private boolean intervalBegun;
  private int interval;
  private int arrived;
  private int finished;
  private int late;
  private int rejected;

  PlacementEpisode(
      PlacementScenario scenario,
      double[][] powerTablesW,
      Arrivals arrivals,
      Looks looks,
      Start start) {
    this.scenario = scenario;
    this.arrivals = arrivals;
    this.looks = looks;
    replayed = scenario.hasReplay();
    metrics = new Metrics(scenario);
    lobby = new Lobby(scenario, this::create);
    slots = lobby.slots;
    hosts = PooledHost.allOf(scenario, powerTablesW);
    journal = new Journal(start.logs(), hosts);
    var events = new Events();
    var form = Actions.Form.named(start.action());
    mayMigrate = form != Actions.Form.NEW_HOSTS && !scenario.getNoMigration();
    datacenter = new MigratingDatacenter(simulation, hosts, scenario, events);
    decoder = new Decoder(scenario, lobby, datacenter, form, events);
    simulation.startSync();
    simulation.advanceTo(0);
    if (scenario.getKeepOn()) {
      datacenter.switchAllOn();
    }
    grid = scenario.hasGrid() ? new Grid(scenario, start.workload()) : null;
    hosts.forEach(host -> host.grid = grid);
    noteSignals();
    if (scenario.hasFailures()) {
      Outages.schedule(start.workload(), datacenter, journal);
      simulation.advanceTo(0);
    }
    admit();
    noteArrivals(census());
    lobby.pinned = scenario.getNoMigration();
    lobby.offer();
  }

  @Override
  public void accept(ByteBuffer action) {
    decoder.accept(action);
  }

  @Override
  public double step() {
    lastReward = Reward.NONE;
    lastTotals = Totals.NONE;
    decoder.apply();
    lobby.unplaced.removeIf(this::leavesLobby);
    if (replayed) {
      datacenter.commit();
      lobby.fillSlots();
    }
    double reward = 0;
    boolean atInterval = false;
    while (!ended() && !isDue(atInterval)) {
      atInterval = advance();
      reward += atInterval ? lastReward.total() : 0;
    }
    lobby.pinned = scenario.getNoMigration() || !atInterval;
    datacenter.catchUp();
    if (ended()) {
      cutOff();
    }
    return reward;
  }

  @Override
  public boolean ended() {
    return interval == scenario.getIntervals();
  }

  @Override
  public Map<String, Object> summary() {
    var summary = metrics.summary(hosts, census(), simulation.clock());
    if (datacenter.bound != null) {
      summary.put(
          "energy_bound_kwh", datacenter.bound.energyJ(simulation.clock()) / Metrics.J_PER_KWH);
    }
    if (datacenter.bound != null && scenario.getGrid().getCarbon()) {
      summary.put("carbon_bound_kg", datacenter.bound.carbonKg(simulation.clock()));
    }
    return summary;
  }

  void writeOutlook(ByteBuffer out) {
    grid.writeOutlook(simulation.clock(), out);
  }

  @Override
  public Datacenter datacenter() {
    hosts.forEach(host -> host.watched = true);
    return datacenter;
  }

  private boolean isDue(boolean atInterval) {
    if (atInterval || (replayed && (placesAtOnce() || !intervalBegun))) {
      lobby.offer();
      boolean movable = mayMigrate && lobby.running() > 0;
      return !lobby.offered.isEmpty()
          || (atInterval && (!replayed || looks.atIntervals() || movable));
    }
    return false;
  }

  private boolean placesAtOnce() {
    return scenario.getReplay().getPlacesAtOnce();
  }

  /** Simulates up to the next time that may need a decision, and says if an interval ends there. */
  private boolean advance() {
    double startS = interval * scenario.getIntervalS();
    double endS = endS();
    if (!intervalBegun) {
      beginInterval(endS);
    }
    double untilS = grid == null ? endS : Math.min(endS, grid.nextChangeS());
    if (placesAtOnce()) {
      simulation.advanceTo(Math.min(untilS, arrivals.nextS()), lobby::mayHaveRoom);
    } else {
      simulation.advanceTo(untilS);
    }
    boolean atInterval = simulation.clock() == endS;
    if (atInterval) {
      endInterval(replayed ? endS - startS : scenario.getIntervalS());
    } else if (placesAtOnce()) {
      admit();
    }
    if (grid != null && simulation.clock() == grid.nextChangeS()) {
      datacenter.catchUp();
      grid.charge(datacenter.usedHosts());
      grid.change();
      noteSignals();
    }
    return atInterval;
  }

  private void noteSignals() {
    if (datacenter.bound != null && scenario.getGrid().getCarbon()) {
      datacenter.bound.note(simulation.clock(), grid);
    }
  }

  private double endS() {
    double endS = (interval + 1) * scenario.getIntervalS();
    return replayed ? Math.min(endS, scenario.getReplay().getEndS()) : endS;
  }

  private void beginInterval(double endS) {
    intervalBegun = true;
    if (!replayed) {
      for (var vm : slots) {
        if (vm != null && vm.host != null) {
          vm.beginInterval(interval);
        } else if (vm != null) {
          absentees.charge(vm, vm.traceMips(interval), scenario.getIntervalS());
        }
      }
      datacenter.commitAll(endS);
    }
    journal.decisions(interval, slots);
  }

  private void endInterval(double spanS) {
    double nowS = simulation.clock();
    datacenter.catchUp();
    boolean overdue = late > before.late();
    if (looks.atVms() || scenario.getReward().getSlaIndicator()) {
      for (var vm : slots) {
        overdue |= vm != null && vm.task.overdue();
        if (vm != null && vm.host != null && looks.atVms()) {
          vm.endInterval(nowS);
        }
      }
    }
    interval++;
    intervalBegun = false;
    admit();

    var meter = absentees.take(nowS);
    var used = datacenter.usedHosts();
    if (grid != null) {
      grid.charge(used);
      journal.sites(interval - 1, Grid.sites(scenario), grid, used);
    }
    used.forEach(host -> meter.add(host.meter));
    var census = census();
    lastReward = Reward.of(scenario, meter, spanS, overdue);
    lastTotals = new Totals(spanS, meter, finished - before.finished(), late - before.late());
    metrics.interval(meter, lastReward.total(), used);
    journal.interval(
        interval - 1,
        (interval - 1) * scenario.getIntervalS(),
        lastTotals,
        census,
        lastReward,
        used);
    for (var host : used) {
      host.meter = new Meter();
      datacenter.used.set(host.index, host.isActive());
    }
    noteArrivals(census);
  }

  private void noteArrivals(Journal.Census census) {
    arrivalHistory.shift();
    arrivalHistory.setLast(0, (double) (census.arrived() - before.arrived()) / slots.length);
    before = census;
  }

  private Journal.Census census() {
    return new Journal.Census(
        arrived, finished, late, lobby.running(), lobby.waiting(), lobby.queue.size(), rejected);
  }

  private void admit() {
    double nowS = simulation.clock();
    for (var next = arrivals.nextBy(nowS); next != null; next = arrivals.nextBy(nowS)) {
      var queued = new Lobby.Queued(next, interval, nowS);
      arrived++;
      if (next.durationS() == 0) {
        finished++;
        record(create(queued), Task.Fate.FINISHED);
      } else if (replayed && !anyTypeHolds(next)) {
        rejected++;
        record(create(queued), Task.Fate.TOO_LARGE);
      } else {
        lobby.queue.add(queued);
        if (replayed) {
          absentees.add(next, nowS);
        }
      }
    }
    lobby.fillSlots();
  }

  private boolean anyTypeHolds(Arrival vm) {
    double share = scenario.getOvercommit() > 0 ? Math.min(1, scenario.getOvercommit()) : 1;
    for (var type : scenario.getHostTypesList()) {
      if (Fit.holds(vm, share * type.getCores(), type.getRamMb())) {
        return true;
      }
    }
    return false;
  }

  private TracedVm create(Lobby.Queued queued) {
    return new TracedVm(queued, lobby, broker, looks.atVms());
  }

  /** After a decision: whether this VM has found a host, or is now rejected. */
  private boolean leavesLobby(TracedVm vm) {
    if (vm.host != null && replayed) {
      absentees.remove(vm.arrival, simulation.clock());
    } else if (vm.host == null && vm.turnedAway && scenario.getReplay().getRejects()) {
      absentees.reject(vm.arrival, simulation.clock() + vm.task.remainingS());
      lobby.vacate(vm);
      rejected++;
      record(vm, Task.Fate.REJECTED);
      return true;
    }
    return vm.host != null;
  }

  /** Records what the end of the episode leaves unfinished. */
  private void cutOff() {
    for (var vm : slots) {
      if (vm != null) {
        vm.stopWaiting();
        record(vm, vm.host == null ? Task.Fate.WAITING : Task.Fate.RUNNING);
      }
      if (vm != null && vm.migration != null) {
        journal.migration(vm.migration, Migration.Outcome.UNFINISHED);
      }
    }
    for (var queued : lobby.queue) {
      var vm = create(queued); // as if a slot came free now
      vm.stopWaiting();
      record(vm, Task.Fate.WAITING);
    }
  }

  private void record(TracedVm vm, Task.Fate fate) {
    if (vm.host != null) {
      vm.settle(simulation.clock());
    }
    metrics.task(vm, fate);
    journal.task(vm, fate);
  }

  private final class Events implements MigratingDatacenter.Observer, Decoder.Observer {
    @Override
    public void departed(TracedVm vm) {
      lobby.vacate(vm);
      finished++;
      late += vm.task.overdue() ? 1 : 0;
      record(vm, Task.Fate.FINISHED);
    }

    @Override
    public void migrationEnded(Migration migration, Migration.Outcome outcome) {
      journal.migration(migration, outcome);
      if (outcome == Migration.Outcome.ARRIVED) {
        journal.stay(migration.vm(), migration.source());
      }
    }

    @Override
    public void evicted(TracedVm vm, PooledHost host) {
      journal.stay(vm, host);
      lobby.takeBack(vm);
      if (replayed) {
        absentees.add(vm.arrival, simulation.clock());
      } else {
        absentees.charge(vm, vm.demandMips, endS() - simulation.clock());
      }
    }

    @Override
    public void freed(PooledHost host) {
      lobby.freed(host);
    }

    @Override
    public void overruled(TracedVm vm, PooledHost wanted, PooledHost given, Decoder.Reason reason) {
      metrics.overruled(given == vm.host);
      journal.overruled(vm, wanted, given, reason);
    }
  }
}
