package org.cloudsimbridge.placement;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import org.cloudsimbridge.engine.SteppedSimulation;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.Datacenter;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.listeners.DatacenterVmMigrationEventInfo;
import org.cloudsimplus.listeners.EventListener;
import org.cloudsimplus.vms.Vm;

/** Turns migrations and the ends of tasks into events, each of which updates only its own hosts. */
final class MigratingDatacenter extends DatacenterSimple {
  /** What the episode is told as an interval is simulated. */
  interface Observer {
    void departed(TracedVm vm);

    void migrationEnded(Migration migration, Migration.Outcome outcome);

    void evicted(TracedVm vm, PooledHost host);

    /** A VM has given up its place on this host. */
    void freed(PooledHost host);
  }

  record Finish(TracedVm vm, double timeS) {}

  final List<PooledHost> hosts;

  /** The hosts that have been on in this interval. */
  final BitSet used = new BitSet();

  /** Null where none is wanted. */
  final BoundMeter bound;

  private final SteppedSimulation simulation;
  private final PlacementScenario scenario;
  private final Observer observer;
  private final List<EventListener<DatacenterVmMigrationEventInfo>> migrationListeners =
      new ArrayList<>();

  /** The hosts that the decision under way has changed. */
  private final BitSet changed = new BitSet();

  /** Finishes after this time are planned later, since demands change there. */
  private double horizonS = Double.POSITIVE_INFINITY;

  MigratingDatacenter(
      SteppedSimulation simulation,
      List<PooledHost> hosts,
      PlacementScenario scenario,
      Observer observer) {
    super(simulation, hosts);
    this.simulation = simulation;
    this.hosts = hosts;
    this.scenario = scenario;
    this.observer = observer;
    setBandwidthPercentForMigration(scenario.getMigration().getBandwidthShare());
    bound = scenario.getBound() ? new BoundMeter(scenario) : null;
  }

  void switchAllOn() {
    for (var host : hosts) {
      host.switchTo(true);
      afterChange(host);
    }
  }

  /** Does something at that time, as an event of the simulation. */
  void at(double timeS, Runnable action) {
    simulation.scheduleAt(this, timeS, CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, action);
  }

  /** Cuts off the migrations at either end of it, and evicts its VMs. */
  void fail(PooledHost host) {
    beforeChange(host);
    for (var incoming :
        host.getVmsMigratingIn().stream()
            .map(vm -> (TracedVm) vm)
            .sorted(Comparator.comparingInt(vm -> vm.slot))
            .toList()) {
      beforeChange(incoming.host);
      abandonMigration(incoming, Migration.Outcome.CUT_OFF);
      afterChange(incoming.host);
    }
    for (var vm : List.copyOf(host.vms)) {
      abandonMigration(vm, Migration.Outcome.CUT_OFF);
      host.meter.evictions++;
      host.detach(vm);
      vm.evict(scenario.getFailures().getLostProgress());
      observer.evicted(vm, host);
    }
    host.switchTo(false);
    host.setFailed(true);
    afterChange(host);
  }

  void repair(PooledHost host) {
    beforeChange(host);
    host.repair();
    afterChange(host);
    observer.freed(host);
  }

  void place(TracedVm vm, PooledHost host) {
    beforeDecision(host);
    host.createVm(vm);
  }

  /** Puts a decision's placements and migrations into effect. */
  void commit() {
    for (int host = changed.nextSetBit(0); host >= 0; host = changed.nextSetBit(host + 1)) {
      afterChange(hosts.get(host));
    }
    changed.clear();
  }

  /** As {@link #commit}, where every VM has taken a new demand that holds until {@code endS}. */
  void commitAll(double endS) {
    horizonS = endS;
    changed.or(used);
    commit();
  }

  List<PooledHost> usedHosts() {
    return used.stream().mapToObj(hosts::get).toList();
  }

  /** Brings the meters of all hosts up to now. */
  void catchUp() {
    for (int host = used.nextSetBit(0); host >= 0; host = used.nextSetBit(host + 1)) {
      hosts.get(host).updateProcessing(simulation.clock());
    }
  }

  /** Mends the duration, and refuses aloud the moves that the stock method takes or drops. */
  @Override
  public void requestVmMigration(Vm moving, Host targetHost) {
    var vm = (TracedVm) moving;
    var target = (PooledHost) targetHost;
    beforeDecision(target);
    Require.that(
        vm.host != null && vm.host != target && vm.migration == null && target.addMigratingInVm(vm),
        "a migration needs a running VM at rest, and another host with room for it");
    beforeDecision(vm.host);
    vm.settle(simulation.clock());
    var migration = Migration.of(vm, target, scenario.getMigration());
    double waitS = target.readyInS();
    vm.migration = migration;
    vm.copying = waitS == 0;
    if (waitS > 0) {
      at(migration.startS(), () -> beginCopying(migration));
    }
    vm.migrations++;
    vm.host.meter.migrations++;
    vm.host.addVmMigratingOut(vm);
    vm.setInMigration(true);
    vm.updateMigrationStartListeners(target);
    schedule(waitS + migration.durationS(), CloudSimTag.VM_MIGRATE, vm.migration);
  }

  @Override
  public void processEvent(SimEvent event) {
    // An event is void once its VM has left, or its host has planned anew.
    if (event.getData() instanceof Migration migration) {
      if (migration.vm().migration == migration) {
        arrive(migration);
      }
    } else if (event.getData() instanceof Finish finish) {
      if (finish.vm().host != null && finish.vm().host.nextFinish == finish) {
        depart(finish.vm());
      }
    } else if (event.getData() instanceof Runnable action) {
      action.run();
    } else {
      super.processEvent(event);
    }
  }

  /** The stock list is private to the method that we replace. */
  @Override
  public Datacenter addOnVmMigrationFinishListener(
      EventListener<DatacenterVmMigrationEventInfo> listener) {
    migrationListeners.add(listener);
    return this;
  }

  private void beginCopying(Migration migration) {
    if (migration.vm().migration == migration) {
      beforeChange(migration.source());
      migration.vm().settle(simulation.clock());
      migration.vm().copying = true;
      afterChange(migration.source());
    }
  }

  private void arrive(Migration migration) {
    var vm = migration.vm();
    beforeChange(migration.source());
    beforeChange(migration.target());
    migration.source().detach(vm);
    migration.target().attach(vm);
    endMigration(vm, Migration.Outcome.ARRIVED);
    afterChange(migration.source());
    afterChange(migration.target());
    observer.freed(migration.source());
    vm.updateMigrationFinishListeners(migration.target());
    for (var listener : migrationListeners) {
      var fits = migration.target().getSuitabilityFor(vm);
      listener.update(DatacenterVmMigrationEventInfo.of(listener, vm, fits));
    }
  }

  private void depart(TracedVm vm) {
    beforeChange(vm.host);
    abandonMigration(vm, Migration.Outcome.DEPARTED);
    vm.finishTask();
    vm.host.destroyVm(vm);
    afterChange(vm.host);
    observer.departed(vm);
    observer.freed(vm.host);
  }

  /** If it has one. Its own host must be up to date. */
  private void abandonMigration(TracedVm vm, Migration.Outcome outcome) {
    vm.settle(simulation.clock());
    if (vm.migration != null) {
      var target = vm.migration.target();
      beforeChange(target);
      target.removeMigratingInVm(vm);
      vm.host.removeVmMigratingOut(vm);
      endMigration(vm, outcome);
      afterChange(target);
      observer.freed(target);
    }
  }

  private void endMigration(TracedVm vm, Migration.Outcome outcome) {
    vm.settle(simulation.clock());
    observer.migrationEnded(vm.migration, outcome);
    vm.migration = null;
    vm.copying = false;
    vm.setInMigration(false);
  }

  private void beforeDecision(PooledHost host) {
    beforeChange(host);
    changed.set(host.index);
  }

  private void beforeChange(PooledHost host) {
    host.updateProcessing(simulation.clock());
  }

  private void afterChange(PooledHost host) {
    host.share();
    used.set(host.index);
    if (bound != null) {
      bound.note(simulation.clock(), host);
      // The bound needs the load of all hosts at once, so their changes must come in order.
      planDemandChange(host, host.nextChangeS);
    }
    if (host.cycle.endS() != host.plannedEndS) {
      planSwitch(host, host.cycle.endS());
    }
    if (!scenario.getStaticVms()) {
      planFinish(host);
    }
  }

  private void planDemandChange(PooledHost host, double timeS) {
    Runnable change =
        () -> {
          if (host.nextChangeS == timeS) {
            host.changeDemand();
            afterChange(host);
          }
        };
    if (Double.isFinite(timeS)) {
      at(timeS, change);
    }
  }

  private void planSwitch(PooledHost host, double timeS) {
    Runnable change =
        () -> {
          if (host.cycle.endS() == timeS) {
            beforeChange(host);
            host.switchTo(!host.isStopping());
            afterChange(host);
          }
        };
    host.plannedEndS = timeS;
    if (Double.isFinite(timeS)) {
      at(timeS, change);
    }
  }

  /** Keeps one event a host, for the first of its tasks to end. */
  private void planFinish(PooledHost host) {
    TracedVm first = null;
    double firstS = Double.POSITIVE_INFINITY;
    for (int i = 0; i < host.vms.size(); i++) {
      double finishS = host.vms.get(i).finishS();
      if (finishS < firstS) {
        first = host.vms.get(i);
        firstS = finishS;
      }
    }
    var planned = host.nextFinish;
    if (firstS > horizonS || first == null) {
      host.nextFinish = null;
    } else if (planned == null || planned.vm() != first || planned.timeS() != firstS) {
      host.nextFinish = new Finish(first, firstS);
      simulation.scheduleAt(
          this, firstS, CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, host.nextFinish);
    }
  }
}
