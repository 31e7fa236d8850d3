package org.cloudsimbridge.dispatch;

import java.util.List;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.HostSimple;

/**
 * Gives each VM a host, and ends each job by an event of its own. The stock datacenter polls all
 * VMs, with a floor under every delay that is as long as a short job.
 */
final class QueueingDatacenter extends DatacenterSimple {
  QueueingDatacenter(Simulation simulation, List<QueueingVm> vms) {
    super(
        simulation,
        vms.stream().map(vm -> new HostSimple(Cores.of(1, Math.ceil(vm.mips)))).toList());
    for (int i = 0; i < vms.size(); i++) {
      getHost(i).createVm(vms.get(i));
    }
  }

  void submit(Job job) {
    job.getVm().getCloudletScheduler().cloudletSubmit(job);
    if (job.getStatus() == Cloudlet.Status.INEXEC) {
      scheduleFinish(job);
    }
  }

  @Override
  public void processEvent(SimEvent event) {
    if (!(event.getData() instanceof QueueingVm vm)) {
      super.processEvent(event);
    } else if (vm.queue.finishRunning() instanceof Job next) {
      scheduleFinish(next);
    }
  }

  private void scheduleFinish(Job job) {
    schedule(job.executionS, CloudSimTag.VM_UPDATE_CLOUDLET_PROCESSING, job.getVm());
  }
}
