package org.cloudsimbridge.placement;

import org.cloudsimbridge.engine.ExactCloudlet;
import org.cloudsimplus.utilizationmodels.UtilizationModelAbstract;

/**
 * A VM's one cloudlet. It counts the time that it has lost, not its progress, so that a task that
 * is never slowed ends exactly on time.
 */
final class Task extends ExactCloudlet {
  final double durationS;

  /** The first decision that follows its arrival. */
  final double releaseS;

  final double dueS;

  /** Time spent waiting, and the part of the running time that went unserved. */
  double lostS;

  Task(TracedVm vm, double releaseS, double deadlineFactor) {
    super(vm.getId(), vm.arrival.durationS() * vm.getMips(), vm);
    this.releaseS = releaseS;
    durationS = vm.arrival.durationS();
    dueS = releaseS + deadlineFactor * durationS;
    // The stock trace model blends in the next sample, which would show an agent the future.
    setUtilizationModelCpu(
        new UtilizationModelAbstract() {
          @Override
          protected double getUtilizationInternal(double timeS) {
            return vm.getCpuPercentRequested();
          }
        });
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
