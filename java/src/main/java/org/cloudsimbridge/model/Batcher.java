package org.cloudsimbridge.model;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.cloudsimbridge.batch.Batches;
import org.cloudsimbridge.batch.Choices;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.BatchScenario;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.cloudlets.Cloudlet;

/**
 * Lets the agent map all of a broker's waiting cloudlets at once. Their order stays the model's.
 */
final class Batcher extends Mapper {
  private static final int FEWEST_ROWS = 100;

  private final Map<Cloudlet, Integer> plan = new IdentityHashMap<>();
  private final List<Cloudlet> shown = new ArrayList<>();
  private BatchScenario scenario;
  private int[] chosen; // [rows]

  Batcher(Attachment attachment) {
    super(attachment);
  }

  @Override
  int choose(Cloudlet cloudlet, double dueS) {
    if (!plan.containsKey(cloudlet) || !open[plan.get(cloudlet)]) {
      var waiting = cloudlet.getBroker().getCloudletWaitingList();
      scenario = scenario == null ? describe(Math.max(waiting.size(), FEWEST_ROWS)) : scenario;
      shown.clear();
      waiting.stream()
          .dropWhile(each -> each != cloudlet)
          .filter(
              each ->
                  !each.isBoundToVm()
                      && slots.rows.stream().anyMatch(row -> row != null && row.canRun(each)))
          .limit(scenario.getTasks())
          .forEach(shown::add);
      attachment.episode.decide(this);
      for (int row = 0; row < shown.size(); row++) {
        plan.put(shown.get(row), chosen[row]);
      }
    }
    return plan.remove(cloudlet);
  }

  @Override
  public List<Tensor> tensors() {
    attachment.offer(Set.of());
    int rows = scenario.getTasks();
    int count = open.length;
    var tasks = new Tensor(Specs.table("tasks", Batches.TASK_COLUMNS, rows), this::writeTasks);
    var vms = new Tensor(Specs.table("vms", Batches.VM_COLUMNS, count), this::writeVms);
    var lengths = new Tensor(Specs.table("task", List.of("length"), rows), this::writeLengths);
    return List.of(
        Tensor.state(List.of(lengths, vms)),
        tasks,
        vms,
        new Tensor(Specs.table("edges", Batches.EDGE_COLUMNS, 0), out -> {}),
        new Tensor(
            Specs.of("run_s", DType.DTYPE_FLOAT64, rows, count).build(), this::writeRunTimes),
        attachment.declared.modelTable(attachment.simulation),
        new Tensor(
            Specs.of("action_mask", DType.DTYPE_BOOL, rows, count).build(), this::writeMask));
  }

  @Override
  public List<TensorSpec> actions() {
    return Choices.specs(scenario.getTasks(), open.length);
  }

  @Override
  public Message scenario() {
    return scenario;
  }

  @Override
  public void accept(ByteBuffer action) {
    var form = attachment.episode.request.setup().getAction();
    chosen = Choices.read(action, form, scenario.getTasks(), open.length).vms();
    for (int row = 0; row < shown.size(); row++) {
      if (chosen[row] < 0 || Double.isInfinite(runS(row, chosen[row]))) {
        throw new IllegalArgumentException(
            "the agent chose VM %d for cloudlet %d; in a model each needs a VM of action_mask at once"
                .formatted(chosen[row], shown.get(row).getId()));
      }
    }
  }

  private BatchScenario describe(int rows) {
    var described = BatchScenario.newBuilder().setTasks(rows);
    for (var row : slots.rows) {
      described.addVmsBuilder().setMips(mips(row)).setPricePerH(row == null ? 0 : 3600 * row.price);
    }
    return described.build();
  }

  /** A VM counts as one queue, with the speed of all of its cores. */
  private double runS(int row, int slot) {
    var vm = slots.rows.get(slot);
    return row < shown.size() && vm != null && vm.canRun(shown.get(row))
        ? length(row) / mips(vm)
        : Double.POSITIVE_INFINITY;
  }

  private double length(int row) {
    return row < shown.size()
        ? Math.abs((double) shown.get(row).getLength()) * shown.get(row).getPesNumber()
        : 0;
  }

  private static double mips(BookedVm row) {
    return row == null ? 0 : row.vm.getTotalMipsCapacity();
  }

  private void writeTasks(ByteBuffer out) {
    for (int row = 0; row < scenario.getTasks(); row++) {
      int isOpen = row < shown.size() ? 1 : 0;
      double delayS = row < shown.size() ? shown.get(row).getSubmissionDelay() : 0;
      out.putDouble(isOpen)
          .putDouble(isOpen)
          .putDouble(length(row))
          .putDouble(attachment.simulation.clock() + delayS);
      out.putDouble(Double.POSITIVE_INFINITY).putDouble(-1).putDouble(0);
    }
  }

  private void writeLengths(ByteBuffer out) {
    for (int row = 0; row < scenario.getTasks(); row++) {
      out.putDouble(length(row));
    }
  }

  private void writeVms(ByteBuffer out) {
    for (var row : slots.rows) {
      out.putDouble(Math.max(row == null ? 0 : row.freeAtS(1), attachment.simulation.clock()));
      out.putDouble(mips(row))
          .putDouble(row == null ? 0 : 3600 * row.price)
          .putDouble(0)
          .putDouble(0);
    }
  }

  private void writeRunTimes(ByteBuffer out) {
    for (int cell = 0; out.hasRemaining(); cell++) {
      out.putDouble(runS(cell / open.length, cell % open.length));
    }
  }

  private void writeMask(ByteBuffer out) {
    for (int cell = 0; out.hasRemaining(); cell++) {
      out.put((byte) (Double.isFinite(runS(cell / open.length, cell % open.length)) ? 1 : 0));
    }
  }
}
