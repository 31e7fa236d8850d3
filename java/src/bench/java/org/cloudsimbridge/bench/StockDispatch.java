package org.cloudsimbridge.bench;

import com.google.protobuf.InvalidProtocolBufferException;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Step;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;
import org.cloudsimplus.vms.Vm;
import org.cloudsimplus.vms.VmSimple;

/** The same VMs and jobs on stock CloudSim Plus, dealt out in turn, with logs off. */
public final class StockDispatch extends Stock {
  private final List<Vm> vms = new ArrayList<>();
  private final DoubleBuffer timesS;
  private final DoubleBuffer lengths;

  private StockDispatch(DispatchScenario scenario, Tensors workload) {
    timesS = workload.doubles("arrival_s");
    lengths = workload.doubles("length");
    var hosts = new ArrayList<Host>();
    for (var spec : scenario.getVmsList()) {
      double mips = scenario.getBaseMips() * spec.getSpeed();
      hosts.add(new HostSimple(Cores.of(1, 2 * scenario.getBaseMips())));
      vms.add(new VmSimple(mips, 1).setCloudletScheduler(new CloudletSchedulerSpaceShared()));
    }
    new DatacenterSimple(getSimulation(), hosts);
    broker.submitVmList(vms);
  }

  /** Plays one episode, and returns its seconds and the jobs that finished. */
  public static List<Double> play(byte[] setup, byte[] reset)
      throws InvalidProtocolBufferException {
    var scenario = Setup.parseFrom(setup).getScenario().unpack(DispatchScenario.class);
    var workload = new Tensors(Step.parseFrom(reset).getResets(0).getWorkloadList());
    long began = System.nanoTime();
    var run = new StockDispatch(scenario, workload);
    return List.of(run.finish(began), (double) run.broker.getCloudletFinishedList().size());
  }

  @Override
  double decide() {
    int job = lengths.position();
    var cloudlet = new CloudletSimple((long) lengths.get(), 1);
    broker.submitCloudlet(cloudlet.setVm(vms.get(job % vms.size())));
    return lengths.hasRemaining() ? timesS.get(job + 1) - timesS.get(job) : -1;
  }
}
