import ch.qos.logback.classic.Level;
import java.util.stream.Stream;
import org.cloudsimbridge.Bridge;
import org.cloudsimplus.brokers.DatacenterBrokerSimple;
import org.cloudsimplus.cloudlets.CloudletSimple;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.datacenters.DatacenterSimple;
import org.cloudsimplus.hosts.HostSimple;
import org.cloudsimplus.resources.Pe;
import org.cloudsimplus.resources.PeSimple;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;
import org.cloudsimplus.util.Log;
import org.cloudsimplus.vms.VmSimple;

/** A stock model with a VM on each of 100 hosts, and as many cloudlets as its argument says. */
public final class HundredHosts {
  private HundredHosts() {}

  public static void main(String[] args) {
    Log.setLevel(Level.OFF);
    var simulation = new CloudSimPlus();
    new DatacenterSimple(simulation, Stream.generate(HundredHosts::host).limit(100).toList());
    var broker = new DatacenterBrokerSimple(simulation);
    for (int i = 0; i < 100; i++) {
      broker.submitVm(
          new VmSimple(1000, 1).setCloudletScheduler(new CloudletSchedulerSpaceShared()));
    }
    broker.submitCloudletList(
        Stream.generate(() -> new CloudletSimple(1000, 1)).limit(Long.parseLong(args[0])).toList());
    Bridge.attach(simulation);
    simulation.start();
  }

  private static HostSimple host() {
    return new HostSimple(
        16_000, 10_000, 1_000_000, Stream.<Pe>generate(() -> new PeSimple(1000)).limit(4).toList());
  }
}
