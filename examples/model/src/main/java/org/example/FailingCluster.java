package org.example;

import ch.qos.logback.classic.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.cloudsimbridge.Bridge;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.core.CloudSimEntity;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.distributions.UniformDistr;
import org.cloudsimplus.faultinjection.HostFaultInjection;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.power.PowerMeasurement;
import org.cloudsimplus.power.models.PowerModelHostAbstract;
import org.cloudsimplus.resources.Pe;
import org.cloudsimplus.resources.PeSimple;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;
import org.cloudsimplus.util.Log;
import org.cloudsimplus.vms.VmSimple;

/** Jobs arrive at twelve VMs of three speeds, on hosts whose cores fail now and then. */
public final class FailingCluster {
  private static final int JOBS = 150;
  private static final int VMS = 12;

  private FailingCluster() {}

  public static void main(String[] args) {
    Log.setLevel(Level.OFF);
    var simulation = new CloudSimPlus();
    var hosts = new ArrayList<Host>();
    for (int i = 0; i < 10; i++) {
      List<Pe> cores = Stream.<Pe>generate(() -> new PeSimple(4000)).limit(4).toList();
      var host = new HostSimple(16_000, 10_000, 1_000_000, cores);
      host.setPowerModel(new CubicPower(i < 5 ? 140 : 60));
      host.setIdleShutdownDeadline(5);
      hosts.add(host);
    }
    var datacenter = new DatacenterSimple(simulation, hosts);
    datacenter.setSchedulingInterval(10);
    var broker = new DatacenterBrokerSimple(simulation);
    for (int i = 0; i < VMS; i++) {
      var vm = new VmSimple(1000 << (i % 3), 1);
      broker.submitVm(vm.setCloudletScheduler(new CloudletSchedulerSpaceShared()));
    }
    new Arrivals(broker, new Random(Bridge.seed()));
    var hoursBetweenFaults = new UniformDistr(0.01, 0.05, Bridge.seed() >>> 1);
    var faults = new HostFaultInjection(datacenter, hoursBetweenFaults);
    faults.setMaxTimeToFailInHours(0);

    Bridge.attach(simulation)
        .observeVms("failed_cores", vm -> vm.getHost().getFailedPesNumber())
        .deadlines(cloudlet -> 30)
        .metric("host_faults", faults::getHostFaultsNumber);
    simulation.start();
  }

  /** Power that grows with the cube of the load. */
  private static final class CubicPower extends PowerModelHostAbstract {
    private final double idleW;

    CubicPower(double idleW) {
      this.idleW = idleW;
    }

    @Override
    protected double getPowerInternal(double load) {
      return idleW + 100 * Math.pow(load, 3);
    }

    @Override
    public PowerMeasurement getPowerMeasurement() {
      double watts = getPowerInternal(getHost().getCpuPercentUtilization());
      return new PowerMeasurement(idleW, watts - idleW);
    }
  }

  /** Submits a job every two seconds, on average. */
  private static final class Arrivals extends CloudSimEntity {
    private static final int ARRIVAL = 9001;

    private final DatacenterBroker broker;
    private final Random random;
    private int submitted;

    Arrivals(DatacenterBroker broker, Random random) {
      super(broker.getSimulation());
      this.broker = broker;
      this.random = random;
    }

    @Override
    protected void startInternal() {
      schedule(1, ARRIVAL);
    }

    @Override
    public void processEvent(SimEvent event) {
      if (event.getTag() == ARRIVAL && submitted++ < JOBS) {
        broker.submitCloudlet(new CloudletSimple(10_000 + random.nextInt(40_000), 1));
        schedule(2 * random.nextExponential(), ARRIVAL);
      }
    }
  }
}
