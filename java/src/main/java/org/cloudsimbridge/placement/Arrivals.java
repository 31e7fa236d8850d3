package org.cloudsimbridge.placement;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.PlacementScenario;

/** An episode's workload, read one VM at a time. */
final class Arrivals {
  /** A VM as it arrives, with the part of {@code cpu} that it replays. */
  record Arrival(
      int id,
      double timeS,
      double durationS,
      int type,
      int ramMb,
      float[] cpu,
      int begin,
      int length,
      int offset) {
    double demandShare(int intervalsSinceArrival) {
      return cpu[begin + (int) (((long) offset + intervalsSinceArrival) % length)];
    }
  }

  private final int types;
  private final float[] cpu;
  private final DoubleBuffer timesS;
  private final DoubleBuffer durationsS;
  private final IntBuffer vmTypes;
  private final IntBuffer ramsMb;
  private final IntBuffer begins;
  private final IntBuffer lengths;
  private final IntBuffer offsets;
  private double lastS;

  Arrivals(PlacementScenario scenario, float[] cpu, Tensors workload) {
    int rows =
        workload.rows(
            "arrival_s",
            "duration_s",
            "vm_type",
            "ram_mb",
            "trace_begin",
            "trace_length",
            "trace_offset");
    Require.range("the number of tasks", rows, 0, Limit.LIMIT_JOBS_VALUE);
    this.cpu = cpu;
    types = scenario.getVmTypesCount();
    timesS = workload.doubles("arrival_s");
    durationsS = workload.doubles("duration_s");
    vmTypes = workload.ints("vm_type");
    ramsMb = workload.ints("ram_mb");
    begins = workload.ints("trace_begin");
    lengths = workload.ints("trace_length");
    offsets = workload.ints("trace_offset");
  }

  /** The next VM if it has arrived by then, or null. */
  Arrival nextBy(double timeS) {
    if (!timesS.hasRemaining() || timesS.get(timesS.position()) > timeS) {
      return null;
    }
    var vm =
        new Arrival(
            timesS.position(),
            timesS.get(),
            durationsS.get(),
            vmTypes.get(),
            ramsMb.get(),
            cpu,
            begins.get(),
            lengths.get(),
            offsets.get());
    Require.atLeast("a VM's arrival_s", vm.timeS(), lastS);
    Require.positive("a VM's duration_s", vm.durationS());
    Require.positive("a VM's ram_mb", vm.ramMb());
    Require.range("a VM's vm_type", vm.type(), 0, types - 1);
    Require.range("a VM's trace_begin", vm.begin(), 0, cpu.length - 1);
    Require.range("a VM's trace_length", vm.length(), 1, cpu.length - vm.begin());
    Require.range("a VM's trace_offset", vm.offset(), 0, vm.length() - 1);
    lastS = vm.timeS();
    return vm;
  }
}
