package autoscaling;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.cloudsimbridge.engine.Cores;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Episode;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Start;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.vms.VmSimple;

/** An episode. Each interval's requests are a small CloudSim Plus simulation of their own. */
final class Day implements Episode {
  private final int maxVms;
  private final double perVm;
  private final IntBuffer requests;
  private final CsvLog log;
  private int chosenVms;
  private int vms;
  private int lastRequests;
  private double totalResponseS;
  private int totalVms;

  Day(int maxVms, double perVm, Start start) {
    this.maxVms = maxVms;
    this.perVm = perVm;
    requests = start.workload().ints("requests");
    log = start.logs().open("intervals", "requests,vms,response_s");
  }

  @Override
  public void accept(ByteBuffer action) {
    int extra = action.getInt();
    Require.range("the action", extra, 0, maxVms - 1);
    chosenVms = 1 + extra;
  }

  @Override
  public double step() {
    vms = chosenVms;
    lastRequests = requests.get();
    double responseS = meanResponseS();
    totalResponseS += responseS;
    totalVms += vms;
    if (log != null) {
      log.row(lastRequests, vms, responseS);
    }
    return -responseS - perVm * vms;
  }

  @Override
  public boolean ended() {
    return !requests.hasRemaining();
  }

  @Override
  public Map<String, Object> summary() {
    double intervals = requests.limit();
    return new TreeMap<>(
        Map.of(
            "reward",
            -totalResponseS - perVm * totalVms,
            "mean_response_s",
            totalResponseS / intervals,
            "mean_vms",
            totalVms / intervals));
  }

  void writeState(ByteBuffer out) {
    out.putFloat(lastRequests).putFloat(vms);
  }

  void writeMask(ByteBuffer out) {
    while (out.hasRemaining()) {
      out.put((byte) 1);
    }
  }

  private double meanResponseS() {
    var simulation = new CloudSimPlus();
    new DatacenterSimple(
        simulation,
        List.of(new HostSimple(1024L * vms, 100L * vms, 1024L * vms, Cores.of(vms, 1000))));
    var broker = new DatacenterBrokerSimple(simulation);
    broker.submitVmList(Stream.generate(() -> new VmSimple(1000, 1)).limit(vms).toList());
    var cloudlets = Stream.generate(() -> new CloudletSimple(1000, 1)).limit(lastRequests).toList();
    broker.submitCloudletList(cloudlets);
    simulation.start();
    return cloudlets.stream().mapToDouble(Cloudlet::getFinishTime).average().orElseThrow();
  }
}
