package org.cloudsimbridge.placement;

import org.cloudsimbridge.engine.ExactCloudlet;
import org.cloudsimplus.utilizationmodels.UtilizationModelAbstract;

/**
 * A VM's one cloudlet. It counts the time that it has lost, not its progress, so that a task that
 * is never slowed ends exactly on time.
 */
final class Task extends ExactCloudlet {
  final double durationS;

  /** When its VM got a slot. Its clock starts there, since no agent can act on it before. */
  double releaseS;

  double dueS;

  /** Time spent waiting for a host, and the part of the running time that went unserved. */
  double lostS;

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

  void release(double deadlineFactor) {
    releaseS = getSimulation().clock();
    dueS = releaseS + deadlineFactor * durationS;
  }

  /** When it ends if it is fully served from now on. */
  double earliestFinishS() {
    return releaseS + durationS + lostS;
  }

  double remainingS() {
    return Math.max(0, earliestFinishS() - getSimulation().clock());
  }

  boolean overdue() {
    return getSimulation().clock() > dueS;
  }

  @Override
  protected double doneShare() {
    return 1 - remainingS() / durationS;
  }
}
