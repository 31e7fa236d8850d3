package org.cloudsimbridge.placement;

import org.cloudsimbridge.engine.FcfsScheduler;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.schedulers.MipsShare;
import org.cloudsimplus.vms.VmSimple;

/**
 * A VM whose demand replays a trace. Its task slows when that demand is not served, unless it is a
 * replayed request, whose lifetime is fixed.
 */
final class TracedVm extends VmSimple {
  final Lobby lobby;
  final Arrival arrival;
  final Task task;
  final double capacityMips;

  /** Its demand, served share and migrations in past intervals, or null if nobody looks. */
  final History history;

  int slot = -1;

  /** Where it runs, or null while it waits. */
  PooledHost host;

  /** The migration under way, or null. */
  Migration migration;

  /** Its demand in the interval being simulated; between steps, in the last one that it ran. */
  double demandMips;

  /** The host that the agent last asked for, or -1. */
  int wanted = -1;

  /** Whether its migration has begun to copy. */
  boolean copying;

  /** Whether it has a host, and that host has booted. */
  boolean running;

  /** Since when it has been on its host. */
  double movedS;

  /** Whether it has been decided on, and found no host. */
  boolean turnedAway;

  /** From when it has had no host, or NaN if it has one. */
  private double waitingSinceS;

  double lastServedShare;
  int intervalsRun;
  int migrations;
  int evictions;
  double demandedMi;
  double degradedMi;

  private final FcfsScheduler scheduler = new FcfsScheduler();
  private final int firstInterval;
  private final double queuedS;
  private final boolean replayed;
  private int fragment;
  private double fragmentEndS = Double.POSITIVE_INFINITY;

  /** Served over demanded MIPS, which is also the task's rate of progress. */
  private double speed = 1;

  private double updatedS;
  private double observedS;
  private double lostBeforeIntervalS;
  private double demandedBeforeIntervalMi;
  private int migrationsBeforeInterval;

  TracedVm(Lobby.Queued queued, Lobby lobby, DatacenterBroker broker, boolean tracked) {
    super(
        queued.arrival().id(),
        (long) Math.ceil(queued.arrival().coreMips()),
        (long) Math.ceil(queued.arrival().cores()));
    this.lobby = lobby;
    var scenario = lobby.scenario;
    arrival = queued.arrival();
    firstInterval = queued.interval();
    queuedS = queued.timeS();
    replayed = scenario.hasReplay();
    capacityMips = arrival.capacityMips();
    history = tracked ? new History(3) : null;
    setBroker(broker);
    setRam(arrival.ramMb());
    setCloudletScheduler(scheduler);
    requestedMips = new MipsShare(getPesNumber(), 0);
    allocatedMips = new MipsShare(getPesNumber(), 0);
    demand(scenario.getNewVmDemandShare() * capacityMips);
    task = new Task(this);
    waitingSinceS = queuedS;
    task.release(replayed ? queuedS : getSimulation().clock(), scenario.getDeadlineFactor());
  }

  int ramMb() {
    return arrival.ramMb();
  }

  /**
   * From the first decision after its arrival to a slot, or for a request from arrival to a host.
   */
  double queueWaitS() {
    if (!replayed) {
      return task.releaseS - queuedS;
    }
    return (task.getStartTime() < 0 ? getSimulation().clock() : task.getStartTime())
        - arrival.timeS();
  }

  double traceMips(int interval) {
    return replayed
        ? demandMips
        : arrival.load().shareInInterval(interval - firstInterval) * capacityMips;
  }

  void beginInterval(int interval) {
    settle(getSimulation().clock());
    demand(traceMips(interval));
  }

  void endInterval(double timeS) {
    settle(timeS);
    double spanS = timeS - observedS;
    if (spanS == 0) {
      return;
    }
    double meanMips = replayed ? (demandedMi - demandedBeforeIntervalMi) / spanS : demandMips;
    lastServedShare = 1 - (task.lostS - lostBeforeIntervalS) / spanS;
    history.shift();
    history.setLast(0, meanMips / capacityMips);
    history.setLast(1, lastServedShare);
    history.setLast(2, migrations - migrationsBeforeInterval);
    migrationsBeforeInterval = migrations;
    intervalsRun++;
    observeFrom(timeS);
  }

  /** Whether it has to stay on its host in this decision. */
  boolean isPinned() {
    return host != null && (lobby.pinned || !running);
  }

  /** When its demand next changes by itself. */
  double nextChangeS() {
    return fragmentEndS;
  }

  /** Takes up the fragment of its load that runs from this time on. */
  void follow(double timeS) {
    settle(timeS);
    double startS = task.releaseS + task.delayS;
    while ((fragmentEndS = startS + arrival.load().endOf(fragment)) <= timeS) {
      fragment++;
    }
    demand(arrival.load().shareOf(fragment) * capacityMips);
  }

  /** The share of its demand that it asks of its host: less while it migrates. */
  double askedShare() {
    return copying ? migration.speedShare() : 1;
  }

  /** Takes the share of what it asks for that its host can give from this time on. */
  void serve(double timeS, double hostShare) {
    double next = !running ? 0 : demandMips == 0 ? 1 : hostShare * askedShare();
    if (next != speed) {
      settle(timeS);
      speed = next;
      allocate();
    }
  }

  double speed() {
    return speed;
  }

  /** When its task ends at the present speed. */
  double finishS() {
    if (!running) {
      return Double.POSITIVE_INFINITY;
    }
    return speed == 1 || replayed
        ? task.earliestFinishS()
        : updatedS + (task.earliestFinishS() - updatedS) / speed;
  }

  /** Charges a request for its time without a host. Other VMs pay for each interval in advance. */
  void stopWaiting() {
    if (replayed && !Double.isNaN(waitingSinceS)) {
      task.waited(getSimulation().clock() - waitingSinceS);
    }
    waitingSinceS = Double.NaN;
  }

  /** It has been given a host. */
  void moveIn() {
    stopWaiting();
    updatedS = movedS = getSimulation().clock();
    speed = 0;
    observeFrom(updatedS);
  }

  /** Its host is up, so its task starts, or goes on. */
  void run() {
    settle(getSimulation().clock());
    running = true;
    if (task.getStartTime() < 0) {
      scheduler.cloudletSubmit(task);
    }
    if (replayed) {
      follow(updatedS);
    }
  }

  /** Its host has failed, and has let it go. */
  void evict(double lostProgress) {
    double nowS = getSimulation().clock();
    task.waited(lostProgress * Math.max(0, nowS - task.releaseS - task.delayS));
    host = null;
    setHost(Host.NULL);
    setCreated(false);
    running = turnedAway = false;
    waitingSinceS = nowS;
    fragment = 0;
    fragmentEndS = Double.POSITIVE_INFINITY;
    evictions++;
  }

  void finishTask() {
    scheduler.finishRunning();
  }

  /** Integrates exactly. It must be called before each change of its demand or its speed. */
  void settle(double timeS) {
    double spanS = timeS - updatedS;
    updatedS = timeS;
    task.lostS += (1 - speed) * spanS;
    task.delayS += replayed && running ? 0 : (1 - speed) * spanS;
    demandedMi += demandMips * spanS;
    degradedMi += (1 - askedShare()) * demandMips * spanS;
  }

  /** The stock method rounds both the work and the next delay. */
  @Override
  public double updateProcessing(double timeS, MipsShare allocated) {
    settle(timeS);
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

  private void observeFrom(double timeS) {
    observedS = timeS;
    lostBeforeIntervalS = task.lostS;
    demandedBeforeIntervalMi = demandedMi;
  }

  private void demand(double mips) {
    demandMips = mips;
    requestedMips.setMips(mips / requestedMips.pes());
    allocate();
  }

  private void allocate() {
    allocatedMips.setMips(host == null ? 0 : speed * demandMips / allocatedMips.pes());
  }
}
