package org.cloudsimbridge.placement;

import java.util.ArrayList;
import java.util.BitSet;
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

    void migrationEnded(Migration migration, boolean arrived);

    /** A VM has given up its place on this host. */
    void freed(PooledHost host);
  }

  record Finish(TracedVm vm, double timeS) {}

  private record DemandChange(PooledHost host, double timeS) {}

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
      host.setActive(true);
      afterChange(host);
    }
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
    var settings = scenario.getMigration();
    double slowerMbps = Math.min(vm.host.type.getBandwidthMbps(), target.type.getBandwidthMbps());
    double durationS = 8.0 * vm.ramMb() / (getBandwidthPercentForMigration() * slowerMbps);
    double powerW = settings.getEnergyJPerMb() * vm.ramMb() / durationS;
    vm.migration =
        new Migration(
            vm, vm.host, target, simulation.clock(), durationS, settings.getSpeedShare(), powerW);
    vm.migrations++;
    vm.host.meter.migrations++;
    vm.host.addVmMigratingOut(vm);
    vm.setInMigration(true);
    vm.updateMigrationStartListeners(target);
    schedule(durationS, CloudSimTag.VM_MIGRATE, vm.migration);
  }

  @Override
  public void processEvent(SimEvent event) {
    // An event is void once its VM has left, or its host has planned anew.
    if (event.getData() instanceof Migration migration) {
      if (migration.vm().migration == migration) {
        arrive(migration);
      }
    } else if (event.getData() instanceof Finish finish) {
      if (finish.vm().host.nextFinish == finish) {
        depart(finish.vm());
      }
    } else if (event.getData() instanceof DemandChange change) {
      if (change.host().nextChangeS == change.timeS()) {
        change.host().changeDemand();
        afterChange(change.host());
      }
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

  private void arrive(Migration migration) {
    var vm = migration.vm();
    beforeChange(migration.source());
    beforeChange(migration.target());
    migration.source().detach(vm);
    migration.target().attach(vm);
    endMigration(vm, true);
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
    if (vm.migration != null) {
      var target = vm.migration.target();
      beforeChange(target);
      target.removeMigratingInVm(vm);
      endMigration(vm, false);
      afterChange(target);
      observer.freed(target);
    }
    vm.settle(simulation.clock());
    vm.finishTask();
    vm.host.destroyVm(vm);
    afterChange(vm.host);
    observer.departed(vm);
    observer.freed(vm.host);
  }

  private void endMigration(TracedVm vm, boolean arrived) {
    observer.migrationEnded(vm.migration, arrived);
    vm.migration = null;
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
      if (Double.isFinite(host.nextChangeS)) {
        var change = new DemandChange(host, host.nextChangeS);
        simulation.scheduleAt(
            this, change.timeS(), CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, change);
      }
    }
    if (!scenario.getStaticVms()) {
      planFinish(host);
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
