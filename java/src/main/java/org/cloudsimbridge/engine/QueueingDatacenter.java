package org.cloudsimbridge.engine;

import java.util.List;
import java.util.function.Consumer;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.HostSimple;

/**
 * Gives each VM a host, and ends each cloudlet by an event of its own. The stock datacenter polls
 * all VMs, with a floor under every delay that is as long as a short job.
 */
public final class QueueingDatacenter extends DatacenterSimple {
  private final SteppedSimulation simulation;
  private final Consumer<TimedCloudlet> onFinish;

  public QueueingDatacenter(
      SteppedSimulation simulation, List<QueueingVm> vms, Consumer<TimedCloudlet> onFinish) {
    super(
        simulation,
        vms.stream().map(vm -> new HostSimple(Cores.of(1, Math.ceil(vm.getMips())))).toList());
    this.simulation = simulation;
    this.onFinish = onFinish;
    for (int i = 0; i < vms.size(); i++) {
      getHost(i).createVm(vms.get(i));
    }
  }

  public void submit(TimedCloudlet cloudlet) {
    cloudlet.getVm().getCloudletScheduler().cloudletSubmit(cloudlet);
    if (cloudlet.getStatus() == Cloudlet.Status.INEXEC) {
      scheduleFinish(cloudlet);
    }
  }

  /** Does something at that time, as an event of the simulation. */
  public void at(double timeS, Runnable action) {
    simulation.scheduleAt(this, timeS, CloudSimTag.CLOUDLET_SUBMIT, action);
  }

  @Override
  public void processEvent(SimEvent event) {
    if (event.getData() instanceof TimedCloudlet done) {
      if (((QueueingVm) done.getVm()).queue.finishRunning() instanceof TimedCloudlet next) {
        scheduleFinish(next);
      }
      onFinish.accept(done);
    } else if (event.getData() instanceof Runnable action) {
      action.run();
    } else {
      super.processEvent(event);
    }
  }

  private void scheduleFinish(TimedCloudlet cloudlet) {
    schedule(cloudlet.executionS, CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, cloudlet);
  }
}
