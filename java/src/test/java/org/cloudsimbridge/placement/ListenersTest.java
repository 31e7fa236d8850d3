package org.cloudsimbridge.placement;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.cloudsimbridge.env.Logs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.Setup;
import org.cloudsimbridge.v1.Tensor;
import org.junit.jupiter.api.Test;

/** One VM with a 500 s task, two hosts, and a migration of 16 s. */
final class ListenersTest {
  private final PlacementEpisode episode = start();

  @Test
  void stockListenersFireInOrder() {
    var heard = new ArrayList<String>();
    var vm = episode.slots[0];
    for (var host : episode.hosts) {
      host.addOnStartupListener(info -> heard.add("on " + host.index + " " + info.getTime()));
      host.addOnShutdownListener(info -> heard.add("off " + host.index + " " + info.getTime()));
    }
    vm.task.addOnStartListener(info -> heard.add("started " + info.getTime()));
    vm.task.addOnFinishListener(info -> heard.add("finished " + info.getTime()));
    vm.addOnHostAllocationListener(info -> heard.add("placed " + info.getHost().getId()));
    vm.addOnMigrationStartListener(info -> heard.add("leaving for " + info.getHost().getId()));
    vm.addOnMigrationFinishListener(info -> heard.add("arrived " + info.getTime()));
    vm.addOnHostDeallocationListener(info -> heard.add("destroyed " + info.getHost().getId()));
    episode
        .datacenter()
        .addOnVmMigrationFinishListener(info -> heard.add("fits " + info.isMigrationSuccessful()));
    step(0);
    step(1);
    assertEquals(
        List.of(
            "on 0 0.0",
            "started 0.0",
            "placed 0",
            "on 1 300.0",
            "leaving for 1",
            "off 0 316.0",
            "arrived 316.0",
            "fits true",
            "finished 508.0",
            "off 1 508.0",
            "destroyed 1"),
        heard);
    assertEquals(316, episode.hosts.get(0).getTotalUpTime());
  }

  @Test
  void movesThatTheStockDatacenterTakesAreRefused() {
    var vm = episode.slots[0];
    var datacenter = episode.datacenter();
    step(0);
    assertThrows(IllegalArgumentException.class, () -> datacenter.requestVmMigration(vm, vm.host));
    datacenter.requestVmMigration(vm, datacenter.getHost(1));
    assertThrows(
        IllegalArgumentException.class,
        () -> datacenter.requestVmMigration(vm, datacenter.getHost(1)));
    assertEquals(1000, datacenter.getHost(1).getRam().getAllocatedResource());
  }

  private void step(int host) {
    episode.accept(ByteBuffer.allocate(4).order(ByteOrder.LITTLE_ENDIAN).putInt(0, host));
    episode.step();
  }

  private static PlacementEpisode start() {
    var scenario = PlacementScenario.newBuilder().addHosts(0).addHosts(0).setSlots(1);
    scenario.setIntervals(3).setIntervalS(300).setDeadlineFactor(1.1);
    scenario
        .addHostTypesBuilder()
        .setCores(1)
        .setCoreMips(1000)
        .setRamMb(4000)
        .setBandwidthMbps(1000)
        .addAllPowerW(List.of(100.0, 200.0));
    scenario.addVmTypesBuilder().setCores(1).setCoreMips(1000);
    scenario.getMigrationBuilder().setBandwidthShare(0.5).setSpeedShare(0.5);
    scenario.getRewardBuilder().setMaxSlowdown(100).setPowerScaleW(1).setPriceScalePerH(1);
    var workload =
        List.of(
            tensor("arrival_s", DType.DTYPE_FLOAT64, out -> out.putDouble(0)),
            tensor("duration_s", DType.DTYPE_FLOAT64, out -> out.putDouble(500)),
            whole("vm_type", 0),
            whole("ram_mb", 1000),
            whole("trace_begin", 0),
            whole("trace_length", 1),
            whole("trace_offset", 0));
    var cpu = tensor("cpu", DType.DTYPE_FLOAT32, out -> out.putFloat(0.5f));
    return new Placement(scenario.build(), Setup.newBuilder().addConstants(cpu).build())
        .start(new Start(0, new Tensors(workload), "hosts", new Logs(List.of())));
  }

  private static Tensor whole(String name, int value) {
    return tensor(name, DType.DTYPE_INT32, out -> out.putInt(value));
  }

  private static Tensor tensor(String name, DType dtype, UnaryOperator<ByteBuffer> write) {
    var bytes = write.apply(ByteBuffer.allocate(8).order(ByteOrder.LITTLE_ENDIAN)).flip();
    return Tensor.newBuilder()
        .setName(name)
        .setDtype(dtype)
        .setData(ByteString.copyFrom(bytes))
        .build();
  }
}
