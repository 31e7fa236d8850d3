package org.cloudsimbridge.dispatch;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.TensorSpec;

/** The dispatch environment of the LarS paper, and what it shows an agent. */
public final class Dispatch implements Environment<DispatchEpisode> {
  public static final List<String> JOB_COLUMNS =
      List.of("id", "arrival_s", "io", "length", "deadline_s");
  public static final List<String> VM_COLUMNS =
      List.of("wait_s", "free_at_s", "io", "speed", "price");

  /** What the observation shows after the last job. */
  private static final Jobs.Arrival NO_JOB = new Jobs.Arrival(-1, 0, false, 0, 0);

  private final DispatchScenario scenario;

  public Dispatch(DispatchScenario scenario) {
    this.scenario = scenario;
    Require.count("the number of VMs", scenario.getVmsCount(), Limit.LIMIT_VMS);
    Require.positive("base_mips", scenario.getBaseMips());
    Require.positive("mismatch_factor", scenario.getMismatchFactor());
    scenario.getVmsList().forEach(vm -> Require.positive("a VM's speed", vm.getSpeed()));
  }

  public static List<String> stateColumns(int vms) {
    var columns = new ArrayList<>(List.of("job_io", "job_nominal_s", "job_deadline_s"));
    for (int vm = 0; vm < vms; vm++) {
      for (var quantity : List.of("wait_s", "io", "speed", "price")) {
        columns.add("vm" + vm + "_" + quantity);
      }
    }
    return columns;
  }

  @Override
  public int modelVersion() {
    return 1;
  }

  @Override
  public List<Observable<DispatchEpisode>> observables() {
    int vms = scenario.getVmsCount();
    var columns = stateColumns(vms);
    return List.of(
        new Observable<>(
            Specs.of("state", DType.DTYPE_FLOAT32, columns.size()).addAllColumns(columns).build(),
            this::writeState),
        new Observable<>(Specs.table("job", JOB_COLUMNS), Dispatch::writeJob),
        new Observable<>(Specs.table("vms", VM_COLUMNS, vms), this::writeVms),
        new Observable<>(
            Specs.table("totals", Column.names(Totals.COLUMNS)),
            (episode, out) -> Column.write(Totals.COLUMNS, episode.lastTotals, out)),
        new Observable<>(
            Specs.of("action_mask", DType.DTYPE_BOOL, vms).build(), Dispatch::writeMask));
  }

  @Override
  public List<TensorSpec> actions() {
    return List.of(Specs.of("vm", DType.DTYPE_INT32).setChoices(scenario.getVmsCount()).build());
  }

  @Override
  public boolean timeLimited() {
    return false;
  }

  @Override
  public DispatchEpisode start(Start start) {
    return new DispatchEpisode(scenario, new Jobs(start.workload()), start.logs());
  }

  private void writeState(DispatchEpisode episode, ByteBuffer out) {
    var job = episode.ended() ? NO_JOB : episode.arrival;
    out.putFloat(job.io() ? 1 : 0)
        .putFloat((float) (job.length() / scenario.getBaseMips()))
        .putFloat((float) job.deadlineS());
    for (var vm : episode.vms) {
      var spec = scenario.getVms((int) vm.getId());
      out.putFloat((float) episode.waitS(vm))
          .putFloat(spec.getIo() ? 1 : 0)
          .putFloat((float) spec.getSpeed())
          .putFloat((float) spec.getPrice());
    }
  }

  private static void writeJob(DispatchEpisode episode, ByteBuffer out) {
    var job = episode.ended() ? NO_JOB : episode.arrival;
    out.putDouble(job.id())
        .putDouble(episode.clockS())
        .putDouble(job.io() ? 1 : 0)
        .putDouble(job.length())
        .putDouble(job.deadlineS());
  }

  private void writeVms(DispatchEpisode episode, ByteBuffer out) {
    for (var vm : episode.vms) {
      var spec = scenario.getVms((int) vm.getId());
      out.putDouble(episode.waitS(vm))
          .putDouble(vm.freeAtS)
          .putDouble(spec.getIo() ? 1 : 0)
          .putDouble(spec.getSpeed())
          .putDouble(spec.getPrice());
    }
  }

  /** Every VM takes every job; the mask exists for learners that expect one. */
  private static void writeMask(DispatchEpisode episode, ByteBuffer out) {
    while (out.hasRemaining()) {
      out.put((byte) 1);
    }
  }
}
