package org.cloudsimbridge.model;

import org.cloudsimplus.cloudlets.CloudletExecution;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.power.models.PowerModelHost;
import org.cloudsimplus.power.models.PowerModelHostSpec;
import org.cloudsimplus.vms.Vm;

/**
 * Reads load and power without asking a utilisation model. A stochastic one draws at each new time
 * that it is asked about, so the stock getters would change the workload.
 */
final class Usage {
  private Usage() {}

  /** As of the cloudlet's last update. */
  static double mips(CloudletExecution execution) {
    return execution.getLastAllocatedMips() * execution.getPesNumber();
  }

  /** A cloudlet that has had no update yet is taken to use all that it can. */
  static double mips(Vm vm) {
    double total = 0;
    for (var execution : vm.getCloudletScheduler().getCloudletExecList()) {
      boolean updated = execution.getLastProcessingTime() > execution.getCloudlet().getStartTime();
      total += updated ? mips(execution) : vm.getMips() * execution.getPesNumber();
    }
    return Math.min(total, vm.getTotalMipsCapacity());
  }

  static boolean hasPowerModel(Host host) {
    return host.getPowerModel() != PowerModelHost.NULL;
  }

  /** While the host is on. */
  static double powerW(Host host, double load) {
    double share = Math.min(Math.max(load, 0), 1);
    if (host.getPowerModel() instanceof PowerModelHostSpec spec) {
      var table = spec.getPowerSpecs();
      if (Math.round(share * table.length) >= table.length) {
        return table[table.length - 1]; // where the stock model reads past its table
      }
    }
    return host.getPowerModel().getPower(share);
  }
}
