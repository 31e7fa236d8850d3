package org.cloudsimbridge.placement;

import org.cloudsimbridge.engine.FcfsScheduler;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.schedulers.MipsShare;
import org.cloudsimplus.vms.VmSimple;

/** A VM whose demand replays a trace, and whose task slows when that demand is not served. */
final class TracedVm extends VmSimple {
  final Arrivals.Arrival arrival;
  final Task task;
  final int cores;
  final double capacityMips;

  /** Its demand, its served share and its migrations, over the intervals in which it ran. */
  final History history = new History(3);

  int slot = -1;

  /** Where it runs, or null while it waits. */
  PooledHost host;

  /** The migration under way, or null. */
  Migration migration;

  /** Its demand in the interval being simulated; between steps, in the last one that it ran. */
  double demandMips;

  /** The host that the agent last asked for, or -1. */
  int wanted = -1;

  /** When its last migration ended, or NaN if none has. */
  double movedS = Double.NaN;

  double lastServedShare;
  int intervalsRun;
  int migrations;
  double demandedMi;
  double degradedMi;

  private final FcfsScheduler scheduler = new FcfsScheduler();
  private final int firstInterval;
  private final double queuedS;

  /** Served over demanded MIPS, which is also the task's rate of progress. */
  private double speed = 1;

  private double updatedS;
  private double lostBeforeIntervalS;
  private int migrationsBeforeInterval;

  TracedVm(
      Arrivals.Arrival arrival, int interval, PlacementScenario scenario, DatacenterBroker broker) {
    this(arrival, scenario.getVmTypes(arrival.type()), interval, scenario, broker);
  }

  private TracedVm(
      Arrivals.Arrival arrival,
      PlacementScenario.VmType type,
      int interval,
      PlacementScenario scenario,
      DatacenterBroker broker) {
    super(arrival.id(), (long) type.getCoreMips(), type.getCores());
    this.arrival = arrival;
    firstInterval = interval;
    queuedS = interval * scenario.getIntervalS();
    cores = type.getCores();
    capacityMips = (double) cores * type.getCoreMips();
    setBroker(broker);
    setRam(arrival.ramMb());
    setCloudletScheduler(scheduler);
    requestedMips = new MipsShare(cores, 0);
    allocatedMips = new MipsShare(cores, 0);
    demand(scenario.getNewVmDemandShare() * capacityMips);
    task = new Task(this);
  }

  int ramMb() {
    return arrival.ramMb();
  }

  /** From the first decision after its arrival until it got a slot. */
  double queueWaitS() {
    return task.releaseS - queuedS;
  }

  double traceMips(int interval) {
    return arrival.demandShare(interval - firstInterval) * capacityMips;
  }

  void beginInterval(int interval) {
    demand(traceMips(interval));
    lostBeforeIntervalS = task.lostS;
  }

  void endInterval(double intervalS) {
    lastServedShare = 1 - (task.lostS - lostBeforeIntervalS) / intervalS;
    history.shift();
    history.setLast(0, demandMips / capacityMips);
    history.setLast(1, lastServedShare);
    history.setLast(2, migrations - migrationsBeforeInterval);
    migrationsBeforeInterval = migrations;
    intervalsRun++;
  }

  /** The share of its demand that it asks of its host: less while it migrates. */
  double askedShare() {
    return migration == null ? 1 : migration.speedShare();
  }

  /** Takes the share of what it asks for that its host can give from now on. */
  void serve(double hostShare) {
    speed = demandMips == 0 ? 1 : hostShare * askedShare();
    allocatedMips.setMips(speed * demandMips / cores);
  }

  double speed() {
    return speed;
  }

  /** When its task ends at the present speed. */
  double finishS() {
    return speed == 1
        ? task.earliestFinishS()
        : updatedS + (task.earliestFinishS() - updatedS) / speed;
  }

  void startTask() {
    updatedS = getSimulation().clock();
    scheduler.cloudletSubmit(task);
  }

  void finishTask() {
    scheduler.finishRunning();
  }

  /** Integrates exactly, where the stock method rounds both the work and the next delay. */
  @Override
  public double updateProcessing(double timeS, MipsShare allocated) {
    double spanS = timeS - updatedS;
    updatedS = timeS;
    task.lostS += (1 - speed) * spanS;
    demandedMi += demandMips * spanS;
    degradedMi += (1 - askedShare()) * demandMips * spanS;
    setLastBusyTime(timeS);
    notifyOnUpdateProcessingListeners();
    return scheduler.updateProcessing(timeS, allocated);
  }

  /** The stock method adds four listeners that do nothing, at every creation. */
  @Override
  public void setCreated(boolean created) {
    int listeners = onUpdateProcessingListeners.size();
    super.setCreated(created);
    onUpdateProcessingListeners.subList(listeners, onUpdateProcessingListeners.size()).clear();
  }

  /** The stock getters report neither the demand nor what is served of it. */
  @Override
  public double getCpuPercentRequested(double timeS) {
    return demandMips / capacityMips;
  }

  @Override
  public double getCpuPercentUtilization(double timeS) {
    return allocatedMips.totalMips() / capacityMips;
  }

  /** By identity: the stock comparison goes through the broker and the simulation. */
  @Override
  public boolean equals(Object other) {
    return this == other;
  }

  @Override
  public int hashCode() {
    return (int) getId();
  }

  private void demand(double mips) {
    demandMips = mips;
    requestedMips.setMips(mips / cores);
  }
}
