package org.cloudsimbridge.bench;

import com.google.protobuf.InvalidProtocolBufferException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Step;
import org.cloudsimplus.allocationpolicies.VmAllocationPolicySimple;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.datacenters.Datacenter;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.power.models.PowerModelHostSimple;
import org.cloudsimplus.schedulers.vm.VmSchedulerTimeShared;
import org.cloudsimplus.utilizationmodels.UtilizationModelDynamic;
import org.cloudsimplus.vms.Vm;
import org.cloudsimplus.vms.VmSimple;

/**
 * The same hosts, VMs, traces and number of migrations on stock CloudSim Plus, with logs and
 * histories off. It builds no state, and its results are not right: it is a yardstick for speed.
 */
public final class StockPlacement extends Stock {
  private final PlacementScenario scenario;
  private final Tensors traces;
  private final Tensors workload;
  private final int movesPerInterval;
  private final Random random = new Random(0);
  private final List<Host> hosts = new ArrayList<>();
  private final List<Vm> running = new ArrayList<>();
  private final List<Double> leavesS = new ArrayList<>();
  private final Datacenter datacenter;
  private int interval;
  private int arrived;
  private int migrations;
  private double energyJ;

  private StockPlacement(Setup setup, Step reset, int movesPerInterval)
      throws InvalidProtocolBufferException {
    this.movesPerInterval = movesPerInterval;
    scenario = setup.getScenario().unpack(PlacementScenario.class);
    traces = new Tensors(setup.getConstantsList());
    workload = new Tensors(reset.getResets(0).getWorkloadList());
    for (int index : scenario.getHostsList()) {
      var type = scenario.getHostTypes(index);
      var host =
          new HostSimple(
              type.getRamMb(),
              type.getBandwidthMbps(),
              1L << 40,
              Cores.of(type.getCores(), type.getCoreMips()));
      host.setVmScheduler(new VmSchedulerTimeShared());
      host.setPowerModel(
          new PowerModelHostSimple(type.getPowerW(type.getPowerWCount() - 1), type.getPowerW(0)));
      hosts.add(host);
    }
    datacenter =
        new DatacenterSimple(
            getSimulation(), hosts, new VmAllocationPolicySimple((policy, vm) -> findHost(vm)));
    datacenter.setSchedulingInterval(scenario.getIntervalS());
  }

  /** Plays one episode, and returns its seconds, migrations and joules. */
  public static List<Double> play(byte[] setup, byte[] reset, int movesPerInterval)
      throws InvalidProtocolBufferException {
    var parsedSetup = Setup.parseFrom(setup);
    var parsedReset = Step.parseFrom(reset);
    long began = System.nanoTime();
    var run = new StockPlacement(parsedSetup, parsedReset, movesPerInterval);
    return List.of(run.finish(began), (double) run.migrations, run.energyJ);
  }

  @Override
  double decide() {
    for (var host : hosts) {
      if (!host.getVmList().isEmpty()) {
        double load = Math.min(1, host.getCpuPercentUtilization());
        energyJ += host.getPowerModel().getPower(load) * scenario.getIntervalS();
      }
    }
    if (interval == scenario.getIntervals()) {
      getSimulation().abort();
      return -1;
    }
    depart();
    migrate();
    arrive();
    interval++;
    return scenario.getIntervalS();
  }

  /** At decisions only, which spares the stock datacenter an update of all hosts at each. */
  private void depart() {
    for (int i = running.size() - 1; i >= 0; i--) {
      var vm = running.get(i);
      if (leavesS.get(i) <= interval * scenario.getIntervalS() && !vm.isInMigration()) {
        datacenter.getVmAllocationPolicy().deallocateHostForVm(vm);
        running.remove(i);
        leavesS.remove(i);
      }
    }
  }

  private void migrate() {
    for (int tries = 0, moves = 0;
        moves < movesPerInterval && tries < 2 * running.size();
        tries++) {
      var vm = running.get(random.nextInt(running.size()));
      var target = vm.isCreated() && !vm.isInMigration() ? findHost(vm) : Optional.<Host>empty();
      if (target.isPresent()) {
        datacenter.requestVmMigration(vm, target.get());
        moves += vm.isInMigration() ? 1 : 0;
        migrations += vm.isInMigration() ? 1 : 0;
      }
    }
  }

  private void arrive() {
    var cpu = traces.floats("cpu");
    var timesS = workload.doubles("arrival_s");
    double nowS = interval * scenario.getIntervalS();
    var vms = new ArrayList<Vm>();
    var tasks = new ArrayList<CloudletSimple>();
    for (; arrived < timesS.limit() && timesS.get(arrived) <= nowS; arrived++) {
      var type = scenario.getVmTypes(workload.ints("vm_type").get(arrived));
      var vm = new VmSimple(type.getCoreMips(), type.getCores());
      vm.setRam(workload.ints("ram_mb").get(arrived)).setBw(1);
      int begin = workload.ints("trace_begin").get(arrived);
      int length = workload.ints("trace_length").get(arrived);
      int offset = workload.ints("trace_offset").get(arrived) - interval + scenario.getIntervals();
      var task = new CloudletSimple(1L << 50, type.getCores());
      var demand = new UtilizationModelDynamic(0.3);
      demand.setUtilizationUpdateFunction(
          model -> Math.max(0.01, cpu.get(begin + (offset + interval) % length)));
      task.setUtilizationModelCpu(demand).setUtilizationModelRam(new UtilizationModelDynamic(1.0));
      task.setVm(vm);
      vms.add(vm);
      tasks.add(task);
      leavesS.add(nowS + workload.doubles("duration_s").get(arrived));
    }
    running.addAll(vms);
    broker.submitVmList(vms).submitCloudletList(tasks);
  }

  private Optional<Host> findHost(Vm vm) {
    int first = random.nextInt(hosts.size());
    for (int i = 0; i < hosts.size(); i++) {
      var host = hosts.get((first + i) % hosts.size());
      if (host != vm.getHost() && host.getVmsMigratingIn().isEmpty() && host.isSuitableForVm(vm)) {
        return Optional.of(host);
      }
    }
    return Optional.empty();
  }
}
