package org.cloudsimbridge.bench;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.Random;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.BatchScenario;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Step;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;
import org.cloudsimplus.vms.Vm;
import org.cloudsimplus.vms.VmSimple;

/** Judges one random schedule as a metaheuristic on stock CloudSim Plus does: by a run. */
public final class StockBatch {
  private StockBatch() {}

  /** Returns the seconds that it took. */
  public static double play(byte[] setup, byte[] reset) throws InvalidProtocolBufferException {
    var scenario = Setup.parseFrom(setup).getScenario().unpack(BatchScenario.class);
    var lengths =
        new Tensors(Step.parseFrom(reset).getResets(0).getWorkloadList()).doubles("length");
    long began = System.nanoTime();
    var simulation = Stock.simulation();
    var hosts = new ArrayList<Host>();
    var vms = new ArrayList<Vm>();
    for (var spec : scenario.getVmsList()) {
      hosts.add(new HostSimple(Cores.of(1, 10_000)));
      vms.add(
          new VmSimple(spec.getMips(), 1).setCloudletScheduler(new CloudletSchedulerSpaceShared()));
    }
    new DatacenterSimple(simulation, hosts);
    var broker = new DatacenterBrokerSimple(simulation);
    broker.submitVmList(vms);
    var random = new Random(0);
    var cloudlets = new ArrayList<CloudletSimple>();
    while (lengths.hasRemaining()) {
      cloudlets.add(new CloudletSimple((long) lengths.get(), 1));
      cloudlets.get(cloudlets.size() - 1).setVm(vms.get(random.nextInt(vms.size())));
    }
    broker.submitCloudletList(cloudlets);
    simulation.start();
    if (broker.getCloudletFinishedList().size() != cloudlets.size()) {
      throw new IllegalStateException("not every cloudlet has finished");
    }
    return (System.nanoTime() - began) / 1e9;
  }
}
