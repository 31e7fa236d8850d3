package org.cloudsimbridge.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.hosts.HostSuitability;
import org.cloudsimplus.listeners.HostUpdatesVmsProcessingEventInfo;
import org.cloudsimplus.resources.Pe;
import org.cloudsimplus.vms.Vm;

/**
 * A host that shares its pooled MIPS among its VMs in proportion to their demand. Its rates are
 * constant between changes: {@link #updateProcessing} integrates them before one, and {@link
 * #share} sets them after it. A change of demand touches no other host, so it needs no event: the
 * next update walks through those that have passed.
 */
final class PooledHost extends HostSimple {
  private static final long STORAGE_MB = 1L << 40;

  final int index;
  final int typeIndex;
  final int site;
  final PowerCycle cycle;
  final PlacementScenario.HostType type;
  final double capacityMips;
  final TablePowerModel power;
  final List<TracedVm> vms = getVmList();

  /** Null where there are no signals. */
  Grid grid;

  /** The end of a phase for which an event has been scheduled. */
  double plannedEndS = Double.POSITIVE_INFINITY;

  /** What it has used in this interval. */
  Meter meter = new Meter();

  double onS;
  double overloadS;
  double demandMips;
  double servedMips;
  double powerW;

  double freeCores;

  /** Those of the VMs that run on it, without those on their way to it. */
  long residentRamMb;

  double residentCores;

  /** When one of its VMs next changes its demand. */
  double nextChangeS = Double.POSITIVE_INFINITY;

  /** Whether listeners may be waiting for its updates and its VMs'. */
  boolean watched;

  /** The finish event that is still valid, or null. */
  MigratingDatacenter.Finish nextFinish;

  private final double switchOnJ;
  private final boolean reservesCores;
  private final boolean keepsOn;
  private long freeRamMb;
  private boolean overloaded;

  /** Whether any of its VMs is slowed or moves. */
  private boolean strained;

  private double updatedS;

  private PooledHost(int index, PlacementScenario scenario, double[] powerTableW, List<Pe> cores) {
    this(index, scenario.getHostTypes(scenario.getHosts(index)), scenario, powerTableW, cores);
  }

  private PooledHost(
      int index,
      PlacementScenario.HostType type,
      PlacementScenario scenario,
      double[] powerTableW,
      List<Pe> cores) {
    super(type.getRamMb(), type.getBandwidthMbps(), STORAGE_MB, cores, false);
    freeRamMb = type.getRamMb();
    this.index = index;
    this.type = type;
    typeIndex = scenario.getHosts(index);
    capacityMips = (double) type.getCores() * type.getCoreMips();
    power = new TablePowerModel(powerTableW);
    site = type.getSite();
    cycle = new PowerCycle(scenario);
    switchOnJ = scenario.getBootS() > 0 ? 0 : scenario.getSwitchOnS() * power.idleW();
    setId(index);
    setPowerModel(power);
    setVmScheduler(new PooledVmScheduler());
    reservesCores = scenario.getOvercommit() > 0;
    freeCores = reservesCores ? scenario.getOvercommit() * type.getCores() : Tables.UNLIMITED_CORES;
    keepsOn = scenario.getKeepOn();
  }

  /** Pooled cores have no state until they fail, so the hosts of a type can share one list. */
  static List<PooledHost> allOf(PlacementScenario scenario, double[][] powerTablesW) {
    var hosts = new ArrayList<PooledHost>();
    var cores = new HashMap<Integer, List<Pe>>();
    for (int kind : scenario.getHostsList()) {
      var type = scenario.getHostTypes(kind);
      if (scenario.hasFailures() || !cores.containsKey(kind)) {
        cores.put(kind, Cores.of(type.getCores(), type.getCoreMips()));
      }
      hosts.add(new PooledHost(hosts.size(), scenario, powerTablesW[kind], cores.get(kind)));
    }
    return hosts;
  }

  long freeRamMb() {
    return isFailed() ? 0 : freeRamMb;
  }

  /** Its served share of capacity while it was on in this interval. */
  double meanLoad() {
    return (meter.demandedMi - meter.unservedMi) / (capacityMips * meter.hostOnS);
  }

  boolean canHold(TracedVm vm) {
    return Fit.holds(vm.arrival, roomCores(), freeRamMb());
  }

  /** The most that one more VM may have. */
  double roomCores() {
    return isFailed() ? 0 : Math.min(type.getCores(), freeCores);
  }

  /** How long a VM that is sent to it now waits for it. */
  double readyInS() {
    return cycle.readyS(getSimulation().clock()) - getSimulation().clock();
  }

  boolean isStopping() {
    return cycle.phase() == PowerCycle.Phase.STOPPING;
  }

  /** Ends a boot or a shutdown, or with no delay switches it on or off. */
  void switchTo(boolean up) {
    cycle.set(up);
    setActive(up);
    for (int i = 0; up && i < vms.size(); i++) {
      vms.get(i).run();
    }
  }

  void repair() {
    setFailed(false);
    if (keepsOn) {
      wake();
    }
  }

  /** Bypasses the provisioners, which shrink a VM's RAM and book it twice or not at all. */
  @Override
  public HostSuitability createVm(Vm created) {
    var vm = (TracedVm) created;
    var suitability = getSuitabilityFor(vm);
    if (suitability.fully()) {
      reserve(vm);
      attach(vm);
      vm.setCreated(true);
      vm.moveIn();
      if (cycle.phase() == PowerCycle.Phase.UP) {
        vm.run();
      }
      vm.notifyOnHostAllocationListeners();
    }
    return suitability;
  }

  @Override
  public HostSuitability getSuitabilityFor(Vm vm) {
    var suitability = new HostSuitability(this, vm);
    suitability.setForStorage(true);
    suitability.setForBw(true);
    var arrival = ((TracedVm) vm).arrival;
    suitability.setForPes(vm.getHost() == this || Fit.cores(arrival, roomCores()));
    suitability.setForRam(vm.getHost() == this || Fit.ram(arrival, freeRamMb()));
    return suitability;
  }

  /** Switches on and holds the VM's RAM, both of which the stock method leaves undone. */
  @Override
  public boolean addMigratingInVm(Vm incoming) {
    var vm = (TracedVm) incoming;
    if (!canHold(vm)) {
      return false;
    }
    reserve(vm);
    return vmsMigratingIn.add(vm);
  }

  /** Gives back the RAM of a VM that will not arrive. */
  @Override
  public void removeMigratingInVm(Vm incoming) {
    vmsMigratingIn.remove(incoming);
    release((TracedVm) incoming);
  }

  /** Takes in a VM whose RAM it already holds, so that a migration cannot fail at its end. */
  void attach(TracedVm vm) {
    vmsMigratingIn.remove(vm);
    vms.add(vm);
    residentRamMb += vm.ramMb();
    residentCores += vm.arrival.cores();
    vm.host = this;
    vm.setHost(this);
  }

  void detach(TracedVm vm) {
    vms.remove(vm);
    vmsMigratingOut.remove(vm);
    residentRamMb -= vm.ramMb();
    residentCores -= vm.arrival.cores();
    release(vm);
  }

  @Override
  public void destroyVm(Vm vm) {
    detach((TracedVm) vm);
    ((TracedVm) vm).setCreated(false);
    vm.setFinishTime(getSimulation().clock());
  }

  /** Sets its rates for the VMs that it has now. */
  void share() {
    double askedMips = 0;
    demandMips = 0;
    nextChangeS = Double.POSITIVE_INFINITY;
    strained = false;
    for (int i = 0; i < vms.size(); i++) {
      var vm = vms.get(i);
      demandMips += vm.demandMips;
      askedMips += vm.demandMips * vm.askedShare();
      nextChangeS = vm.nextChangeS() < nextChangeS ? vm.nextChangeS() : nextChangeS;
      strained |= vm.copying;
    }
    boolean up = cycle.phase() == PowerCycle.Phase.UP;
    askedMips = up ? askedMips : 0;
    // Where cores are reserved, a host that is exactly full gives each VM all that it was promised.
    overloaded = reservesCores ? askedMips > capacityMips : askedMips >= capacityMips;
    strained |= overloaded || !up;
    servedMips = overloaded ? capacityMips : askedMips;
    double share = overloaded ? capacityMips / askedMips : 1;
    for (int i = 0; i < vms.size(); i++) {
      vms.get(i).serve(updatedS, share);
    }
    powerW = isActive() ? power.getPowerInternal(servedMips / capacityMips) : 0;
  }

  /** Integrates up to now, where the stock power meter only samples. */
  @Override
  public double updateProcessing(double timeS) {
    while (nextChangeS < timeS) {
      changeDemand();
    }
    integrate(timeS);
    return Double.MAX_VALUE;
  }

  /** Goes on to {@link #nextChangeS}. */
  void changeDemand() {
    integrate(nextChangeS);
    for (int i = 0; i < vms.size(); i++) {
      if (vms.get(i).nextChangeS() <= updatedS) {
        vms.get(i).follow(updatedS);
      }
    }
    share();
  }

  private void integrate(double timeS) {
    double spanS = timeS - updatedS;
    updatedS = timeS;
    if (spanS == 0 || !isActive()) {
      return;
    }
    for (int i = 0; strained && i < vms.size(); i++) {
      var vm = vms.get(i);
      vm.settle(timeS);
      meter.lostS += (1 - vm.speed()) * spanS;
      if (vm.copying) {
        meter.migrationS += spanS;
        meter.cost += vm.migration.costPerS() * spanS;
        meter.energyJ += vm.migration.powerW() * spanS;
      }
    }
    meter.energyJ += powerW * spanS;
    meter.cost += type.getPricePerH() * spanS / 3600;
    meter.demandedMi += demandMips * spanS;
    meter.unservedMi += (demandMips - servedMips) * spanS;
    meter.taskS += vms.size() * spanS;
    meter.hostOnS += spanS;
    onS += spanS;
    if (overloaded) {
      meter.overloadS += spanS;
      overloadS += spanS;
    }
    if (watched) {
      vms.forEach(vm -> vm.updateProcessing(timeS, vm.getAllocatedMips()));
      for (var listener : onUpdateProcessingListeners) {
        listener.update(HostUpdatesVmsProcessingEventInfo.of(listener, this, timeS));
      }
    }
  }

  @Override
  public double getTotalMipsCapacity() {
    return capacityMips;
  }

  @Override
  public double getCpuMipsUtilization() {
    return servedMips;
  }

  /** The stock total counts only the first time that a host is on. */
  @Override
  public double getTotalUpTime() {
    return onS;
  }

  private void wake() {
    meter.energyJ += !isActive() || isStopping() ? switchOnJ : 0;
    cycle.wake(getSimulation().clock());
    if (!isActive()) {
      setActive(true);
    }
  }

  private void reserve(TracedVm vm) {
    wake();
    ram.allocateResource(vm.ramMb());
    freeRamMb -= vm.ramMb();
    freeCores -= reservesCores ? vm.arrival.cores() : 0;
  }

  /** Begins to switch off at once, where a stock host notices only at its next update. */
  private void release(TracedVm vm) {
    ram.deallocateResource(vm.ramMb());
    freeRamMb += vm.ramMb();
    freeCores += reservesCores ? vm.arrival.cores() : 0;
    if (!keepsOn && vms.isEmpty() && vmsMigratingIn.isEmpty()) {
      cycle.stop(getSimulation().clock());
      setActive(isStopping());
    }
  }
}
