package org.cloudsimbridge.placement;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;
import java.util.function.IntFunction;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.PlacementScenario;

/** An episode's workload, read one VM at a time. */
final class Arrivals {
  private final float[] cpu;
  private final int rows;
  private final DoubleBuffer timesS;
  private final DoubleBuffer durationsS;
  private final IntBuffer ramsMb;
  private final IntBuffer begins;
  private final IntBuffer lengths;
  private final IntFunction<Arrival> reader;
  private int next;
  private double lastS;

  Arrivals(PlacementScenario scenario, float[] cpu, double[] untilS, Tensors workload) {
    rows = workload.rows("arrival_s", "duration_s", "ram_mb", "trace_begin", "trace_length");
    Require.range("the number of tasks", rows, 0, Limit.LIMIT_JOBS_VALUE);
    this.cpu = cpu;
    timesS = workload.doubles("arrival_s");
    durationsS = workload.doubles("duration_s");
    ramsMb = workload.ints("ram_mb");
    begins = workload.ints("trace_begin");
    lengths = workload.ints("trace_length");
    reader = scenario.hasReplay() ? ofRequests(untilS, workload) : ofTypes(scenario, workload);
  }

  /** When the next VM arrives. */
  double nextS() {
    return next < rows ? timesS.get(next) : Double.POSITIVE_INFINITY;
  }

  /** The next VM if it has arrived by then, or null. */
  Arrival nextBy(double timeS) {
    if (nextS() > timeS) {
      return null;
    }
    var vm = reader.apply(next++);
    Require.atLeast("a VM's arrival_s", vm.timeS(), lastS);
    Require.positive("a VM's ram_mb", vm.ramMb());
    lastS = vm.timeS();
    return vm;
  }

  private IntFunction<Arrival> ofTypes(PlacementScenario scenario, Tensors workload) {
    workload.rows("arrival_s", "vm_type", "trace_offset");
    var types = workload.ints("vm_type");
    var offsets = workload.ints("trace_offset");
    return row -> {
      var load = new Load(cpu, null, begins.get(row), lengths.get(row), offsets.get(row), 0);
      Require.positive("a VM's duration_s", durationsS.get(row));
      Require.range("a VM's vm_type", types.get(row), 0, scenario.getVmTypesCount() - 1);
      Require.range("a VM's trace_begin", load.begin(), 0, cpu.length - 1);
      Require.range("a VM's trace_length", load.length(), 1, cpu.length - load.begin());
      Require.range("a VM's trace_offset", load.offset(), 0, load.length() - 1);
      var type = scenario.getVmTypes(types.get(row));
      return new Arrival(
          row,
          timesS.get(row),
          durationsS.get(row),
          types.get(row),
          -1,
          type.getCores(),
          type.getCoreMips(),
          ramsMb.get(row),
          load);
    };
  }

  private IntFunction<Arrival> ofRequests(double[] untilS, Tensors workload) {
    workload.rows("arrival_s", "id", "batch", "cores", "core_mips", "mean_share");
    var ids = workload.doubles("id");
    var batches = workload.ints("batch");
    var cores = workload.doubles("cores");
    var coreMips = workload.doubles("core_mips");
    var shares = workload.doubles("mean_share");
    return row -> {
      var load = new Load(cpu, untilS, begins.get(row), lengths.get(row), 0, shares.get(row));
      Require.that(durationsS.get(row) >= 0, "a VM's duration_s must be 0 or more");
      Require.positive("a VM's cores", cores.get(row));
      Require.positive("a VM's core_mips", coreMips.get(row));
      Require.atLeast("a VM's mean_share", load.meanShare(), 0);
      Require.range("a VM's trace_begin", load.begin(), 0, cpu.length);
      Require.range("a VM's trace_length", load.length(), 0, cpu.length - load.begin());
      return new Arrival(
          (long) ids.get(row),
          timesS.get(row),
          durationsS.get(row),
          -1,
          batches.get(row),
          cores.get(row),
          coreMips.get(row),
          ramsMb.get(row),
          load);
    };
  }
}
