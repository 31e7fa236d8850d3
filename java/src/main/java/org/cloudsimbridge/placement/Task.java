package org.cloudsimbridge.placement;

import org.cloudsimbridge.engine.ExactCloudlet;
import org.cloudsimplus.utilizationmodels.UtilizationModelAbstract;

/**
 * A VM's one cloudlet. It counts the time that it has lost, not its progress, so that a task that
 * is never slowed ends exactly on time.
 */
final class Task extends ExactCloudlet {
  /** How it stands when it leaves, or at the episode's end. */
  enum Fate {
    FINISHED,
    RUNNING,
    WAITING,
    REJECTED,
    TOO_LARGE
  }

  final double durationS;

  /** When its VM got a slot, or a request was admitted. No agent can act on it before. */
  double releaseS;

  double dueS;

  /** Time spent waiting for a host, and the part of the running time that went unserved. */
  double lostS;

  /** How far its end is put off. That is the time lost, unless its lifetime is fixed. */
  double delayS;

  Task(TracedVm vm) {
    super(vm.getId(), vm.arrival.durationS() * vm.getMips(), vm);
    durationS = vm.arrival.durationS();
    // The stock trace model blends in the next sample, which would show an agent the future.
    setUtilizationModelCpu(
        new UtilizationModelAbstract() {
          @Override
          protected double getUtilizationInternal(double timeS) {
            return vm.getCpuPercentRequested();
          }
        });
  }

  void release(double timeS, double deadlineFactor) {
    releaseS = timeS;
    dueS = releaseS + deadlineFactor * durationS;
  }

  void waited(double spanS) {
    lostS += spanS;
    delayS += spanS;
  }

  /** When it ends if it is fully served from now on. */
  double earliestFinishS() {
    return releaseS + durationS + delayS;
  }

  double remainingS() {
    return Math.max(0, earliestFinishS() - getSimulation().clock());
  }

  boolean overdue() {
    return getSimulation().clock() > dueS;
  }

  @Override
  protected double doneShare() {
    return Double.isFinite(durationS) ? 1 - remainingS() / durationS : 0;
  }
}
