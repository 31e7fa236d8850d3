package org.cloudsimbridge.engine;

import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.core.Startable;
import org.cloudsimplus.listeners.CloudletVmEventInfo;
import org.cloudsimplus.listeners.EventListener;
import org.cloudsimplus.vms.Vm;

/** A cloudlet whose progress is a real number, where the stock one cuts it to whole MI. */
public abstract class ExactCloudlet extends CloudletSimple {
  private boolean watched;

  protected ExactCloudlet(long id, double lengthMi, Vm vm) {
    super(id, Math.max(1, Math.round(lengthMi)), vm.getPesNumber());
    setBroker(vm.getBroker());
    setVm(vm);
  }

  /** The share of its work that is done, while it runs. */
  protected abstract double doneShare();

  @Override
  public final long getFinishedLengthSoFar() {
    return switch (getStatus()) {
      case SUCCESS -> getLength();
      case INEXEC -> Math.round(doneShare() * getLength());
      default -> 0;
    };
  }

  @Override
  public final Cloudlet addOnUpdateProcessingListener(EventListener<CloudletVmEventInfo> listener) {
    watched = true;
    return super.addOnUpdateProcessingListener(listener);
  }

  /** Walking the empty stock set misses the CPU's cache, which is a quarter of a large step. */
  @Override
  public final void notifyOnUpdateProcessingListeners(double timeS) {
    if (watched) {
      super.notifyOnUpdateProcessingListeners(timeS);
    }
  }

  /** The stock method skips the start listeners at time 0. */
  @Override
  public final Startable setStartTime(double timeS) {
    super.setStartTime(timeS);
    if (timeS == 0) {
      onStart(timeS);
    }
    return this;
  }
}
