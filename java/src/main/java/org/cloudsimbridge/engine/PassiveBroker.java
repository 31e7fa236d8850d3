package org.cloudsimbridge.engine;

import java.util.List;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.vms.Vm;

/** Owns the VMs and cloudlets, and leaves every decision to the agent. */
public final class PassiveBroker extends DatacenterBrokerSimple {
  public PassiveBroker(CloudSimPlus simulation) {
    super(simulation);
    setShutdownWhenIdle(false);
  }

  /** Read from the hosts, since the stock list costs a scan at each departure and migration. */
  @Override
  public <T extends Vm> List<T> getVmExecList() {
    return getDatacenterList().stream()
        .flatMap(datacenter -> datacenter.getHostList().stream())
        .flatMap(host -> host.<T>getVmList().stream())
        .toList();
  }
}
