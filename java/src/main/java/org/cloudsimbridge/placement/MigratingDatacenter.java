package org.cloudsimbridge.placement;

import java.util.ArrayList;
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

    /** The load and the RAM that all hosts together have had for a span without events. */
    void served(double spanS, double mips, double ramMb);
  }

  record Finish(TracedVm vm, double timeS) {}

  final List<PooledHost> hosts;

  private final SteppedSimulation simulation;
  private final PlacementScenario scenario;
  private final Observer observer;
  private final List<EventListener<DatacenterVmMigrationEventInfo>> migrationListeners =
      new ArrayList<>();
  private double intervalEndS;
  private double reportedS;
  private double servedMips;
  private long residentRamMb;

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
  }

  /** Simulates up to the next decision, at the demands that the VMs have now. */
  void runUntil(double endS) {
    intervalEndS = endS;
    servedMips = 0;
    residentRamMb = 0;
    for (var host : hosts) {
      if (host.isActive()) {
        afterChange(host);
      }
    }
    simulation.advanceTo(endS);
    reportLoad();
    for (var host : hosts) {
      host.updateProcessing(endS);
    }
  }

  /** Mends the duration, and refuses aloud the moves that the stock method takes or drops. */
  @Override
  public void requestVmMigration(Vm moving, Host targetHost) {
    var vm = (TracedVm) moving;
    var target = (PooledHost) targetHost;
    Require.that(
        vm.host != null && vm.host != target && vm.migration == null && target.addMigratingInVm(vm),
        "a migration needs a running VM at rest, and another host with room for it");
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
    }
    vm.finishTask();
    vm.host.destroyVm(vm);
    afterChange(vm.host);
    observer.departed(vm);
  }

  private void endMigration(TracedVm vm, boolean arrived) {
    observer.migrationEnded(vm.migration, arrived);
    vm.migration = null;
    vm.setInMigration(false);
  }

  private void beforeChange(PooledHost host) {
    reportLoad();
    host.updateProcessing(simulation.clock());
    servedMips -= host.servedMips;
    residentRamMb -= host.residentRamMb;
  }

  private void afterChange(PooledHost host) {
    host.share();
    servedMips += host.servedMips;
    residentRamMb += host.residentRamMb;
    if (!scenario.getStaticVms()) {
      planFinish(host);
    }
  }

  /** Keeps one event a host, for the first of its tasks to end in this interval. */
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
    if (firstS > intervalEndS) {
      host.nextFinish = null;
    } else if (planned == null || planned.vm() != first || planned.timeS() != firstS) {
      host.nextFinish = new Finish(first, firstS);
      simulation.scheduleAt(
          this, firstS, CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, host.nextFinish);
    }
  }

  private void reportLoad() {
    double nowS = simulation.clock();
    if (nowS > reportedS) {
      observer.served(nowS - reportedS, servedMips, residentRamMb);
      reportedS = nowS;
    }
  }
}
