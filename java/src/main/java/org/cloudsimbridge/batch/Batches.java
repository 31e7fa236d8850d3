package org.cloudsimbridge.batch;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.BatchScenario;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimbridge.v1.TensorSpec;

/** The batch environment, and what it shows an agent. */
public final class Batches implements Environment<BatchEpisode> {
  public static final List<String> TASK_COLUMNS =
      List.of("open", "ready", "length", "release_s", "deadline_s", "vm", "finish_s");
  public static final List<String> EDGE_COLUMNS = List.of("parent", "child", "transfer_s");
  public static final List<String> VM_COLUMNS =
      List.of("free_at_s", "mips", "price_per_h", "busy_w", "idle_w");

  private final BatchScenario scenario;
  private final boolean masksAllTasks;

  Batches(BatchScenario scenario, String action) {
    this.scenario = scenario;
    masksAllTasks = !action.isEmpty() && !action.equals("vm");
    Require.count("the number of VMs", scenario.getVmsCount(), Limit.LIMIT_VMS);
    Require.count("tasks", scenario.getTasks(), Limit.LIMIT_JOBS);
    Require.range("edges", scenario.getEdges(), 0, Limit.LIMIT_JOBS_VALUE);
    Require.positive("bandwidth_mbps", scenario.getBandwidthMbps());
    scenario.getVmsList().forEach(vm -> Require.positive("a VM's mips", vm.getMips()));
  }

  @Override
  public int modelVersion() {
    return 1;
  }

  @Override
  public List<Observable<BatchEpisode>> observables() {
    int tasks = scenario.getTasks();
    int vms = scenario.getVmsCount();
    var columns = new ArrayList<>(List.of("open_share", "children", "to_deadline_s"));
    for (int vm = 0; vm < vms; vm++) {
      columns.addAll(List.of("vm" + vm + "_wait_s", "vm" + vm + "_run_s"));
    }
    var mask = masksAllTasks ? new Integer[] {tasks, vms} : new Integer[] {vms};
    return List.of(
        new Observable<>(
            Specs.of("state", DType.DTYPE_FLOAT32, columns.size()).addAllColumns(columns).build(),
            Batches::writeState),
        new Observable<>(
            Specs.table("task", List.of("id", "clock_s")),
            (episode, out) ->
                out.putDouble(episode.execution.nextReady()).putDouble(episode.execution.clockS())),
        new Observable<>(Specs.table("tasks", TASK_COLUMNS, tasks), Batches::writeTasks),
        new Observable<>(
            Specs.table("edges", EDGE_COLUMNS, scenario.getEdges()), Batches::writeEdges),
        new Observable<>(
            Specs.of("run_s", DType.DTYPE_FLOAT64, tasks, vms).build(), Batches::writeRunTimes),
        new Observable<>(Specs.table("vms", VM_COLUMNS, vms), this::writeVms),
        new Observable<>(
            Specs.table("totals", Column.names(Totals.COLUMNS)),
            (episode, out) -> Column.write(Totals.COLUMNS, episode.lastTotals, out)),
        new Observable<>(Specs.of("action_mask", DType.DTYPE_BOOL, mask).build(), this::writeMask));
  }

  @Override
  public List<TensorSpec> actions() {
    var forms = new ArrayList<>(Choices.specs(scenario.getTasks(), scenario.getVmsCount()));
    forms.add(0, Specs.of("vm", DType.DTYPE_INT32).setChoices(scenario.getVmsCount()).build());
    return forms;
  }

  @Override
  public boolean timeLimited() {
    return false;
  }

  @Override
  public BatchEpisode start(Start start) {
    return new BatchEpisode(scenario, start);
  }

  /** Of the next ready task. What is infinite shows as 0, and is in the mask or does not matter. */
  private static void writeState(BatchEpisode episode, ByteBuffer out) {
    var graph = episode.graph;
    var execution = episode.execution;
    int task = execution.nextReady();
    if (task >= 0) {
      out.putFloat(1 - (float) execution.assigned / graph.tasks)
          .putFloat(graph.edgesFrom[task].length)
          .putFloat(finite(graph.deadlineS.get(task) - execution.clockS()));
      for (int vm = 0; vm < graph.vms; vm++) {
        out.putFloat(finite(execution.expectedStartS(task, vm) - execution.clockS()))
            .putFloat(finite(graph.estimateS(task, vm)));
      }
    }
    while (out.hasRemaining()) {
      out.putFloat(0);
    }
  }

  private static void writeTasks(BatchEpisode episode, ByteBuffer out) {
    var graph = episode.graph;
    var execution = episode.execution;
    for (int task = 0; task < graph.tasks; task++) {
      boolean open = execution.vmOf[task] < 0;
      out.putDouble(open ? 1 : 0)
          .putDouble(open && execution.isReady[task] ? 1 : 0)
          .putDouble(graph.length.get(task))
          .putDouble(graph.releaseS.get(task))
          .putDouble(graph.deadlineS.get(task))
          .putDouble(execution.vmOf[task])
          .putDouble(execution.finishS[task]);
    }
  }

  private static void writeEdges(BatchEpisode episode, ByteBuffer out) {
    var graph = episode.graph;
    for (int edge = 0; edge < graph.parent.length; edge++) {
      out.putDouble(graph.parent[edge])
          .putDouble(graph.child[edge])
          .putDouble(graph.transferS[edge]);
    }
    while (out.hasRemaining()) {
      out.putDouble(-1).putDouble(-1).putDouble(0);
    }
  }

  private static void writeRunTimes(BatchEpisode episode, ByteBuffer out) {
    for (int task = 0; task < episode.graph.tasks; task++) {
      for (int vm = 0; vm < episode.graph.vms; vm++) {
        out.putDouble(episode.graph.estimateS(task, vm));
      }
    }
  }

  private void writeVms(BatchEpisode episode, ByteBuffer out) {
    for (var vm : episode.execution.vms) {
      var spec = scenario.getVms((int) vm.getId());
      out.putDouble(Math.max(vm.freeAtS, episode.execution.clockS()))
          .putDouble(spec.getMips())
          .putDouble(spec.getPricePerH())
          .putDouble(spec.getBusyW())
          .putDouble(spec.getIdleW());
    }
  }

  private void writeMask(BatchEpisode episode, ByteBuffer out) {
    for (int task = masksAllTasks ? 0 : episode.execution.nextReady(); out.hasRemaining(); task++) {
      for (int vm = 0; vm < episode.graph.vms; vm++) {
        out.put((byte) (task < 0 || Double.isFinite(episode.graph.estimateS(task, vm)) ? 1 : 0));
      }
    }
  }

  private static float finite(double seconds) {
    return Double.isFinite(seconds) ? (float) seconds : 0;
  }
}
