package org.cloudsimbridge.model;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.cloudsimbridge.dispatch.Dispatch;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.Simulation;

/** Lets the agent map one cloudlet at a time. */
final class Dispatcher extends Mapper {
  /** The speed of 1. */
  private static final double BASE_MIPS = 1000;

  /** The wait at a VM that cannot take the job, and the deadline of a job that has none. */
  private static final double NEVER_S = 1e9;

  private final Declarations declared;
  private DispatchScenario scenario;
  private Cloudlet job;
  private double arrivalS;
  private int chosen;

  Dispatcher(Attachment attachment) {
    super(attachment);
    declared = attachment.declared;
  }

  @Override
  public List<Tensor> tensors() {
    boolean hasDeadlines =
        declared.deadlineS != null || attachment.episode.request.scenario().getDeadlineS() > 0;
    attachment.offer(hasDeadlines ? Set.of("deadlines") : Set.of());
    int vms = slots.rows.size();
    var model = declared.modelTable(attachment.simulation);
    var columns = new ArrayList<>(Dispatch.stateColumns(vms));
    declared.cloudlets.forEach(column -> columns.add("job_" + column.name()));
    for (int vm = 0; vm < vms; vm++) {
      for (var column : declared.vms) {
        columns.add("vm" + vm + "_" + column.name());
      }
    }
    columns.addAll(Column.names(ownModelColumns()));
    return List.of(
        new Tensor(
            Specs.of("state", DType.DTYPE_FLOAT32, columns.size()).addAllColumns(columns).build(),
            this::writeState),
        new Tensor(
            Specs.table("job", Declarations.joined(Dispatch.JOB_COLUMNS, declared.cloudlets)),
            this::writeJob),
        new Tensor(
            Specs.table("vms", Declarations.joined(Dispatch.VM_COLUMNS, declared.vms), vms),
            this::writeVms),
        model,
        new Tensor(Specs.of("action_mask", DType.DTYPE_BOOL, vms).build(), this::writeMask));
  }

  @Override
  public List<TensorSpec> actions() {
    return List.of(Specs.of("vm", DType.DTYPE_INT32).setChoices(slots.rows.size()).build());
  }

  @Override
  public Message scenario() {
    return scenario;
  }

  @Override
  public void accept(ByteBuffer action) {
    chosen = action.getInt();
    Require.range("the action's VM", chosen, 0, open.length - 1);
    if (!open[chosen]) {
      var row = slots.rows.get(chosen);
      var why =
          row == null
              ? "no VM is in that row"
              : row.vm.getBroker() == job.getBroker()
                  ? "it has too few cores"
                  : "it is another broker's";
      throw new IllegalArgumentException(
          "the agent chose VM %d for cloudlet %d, but %s; keep to action_mask"
              .formatted(chosen, job.getId(), why));
    }
  }

  @Override
  int choose(Cloudlet cloudlet, double dueS) {
    scenario = scenario == null ? describe() : scenario;
    job = cloudlet;
    arrivalS = dueS;
    attachment.episode.decide(this);
    job = null;
    return chosen;
  }

  private DispatchScenario describe() {
    var described = DispatchScenario.newBuilder().setBaseMips(BASE_MIPS).setMismatchFactor(1);
    for (var row : slots.rows) {
      described.addVmsBuilder().setSpeed(speed(row)).setPrice(price(row));
    }
    return described.build();
  }

  private void writeState(ByteBuffer out) {
    out.putFloat(0).putFloat((float) (length() / BASE_MIPS)).putFloat(forLearner(deadlineS()));
    for (int slot = 0; slot < open.length; slot++) {
      var row = slots.rows.get(slot);
      out.putFloat(forLearner(waitS(slot)))
          .putFloat(0)
          .putFloat((float) speed(row))
          .putFloat((float) price(row));
    }
    writeFloats(declared.cloudlets, job, out);
    slots.rows.forEach(row -> writeFloats(declared.vms, row == null ? null : row.vm, out));
    writeFloats(ownModelColumns(), attachment.simulation, out);
  }

  private void writeJob(ByteBuffer out) {
    out.putDouble(job == null ? -1 : job.getId())
        .putDouble(arrivalS)
        .putDouble(0)
        .putDouble(length())
        .putDouble(deadlineS());
    Column.write(declared.cloudlets, job, out);
  }

  private void writeVms(ByteBuffer out) {
    for (int slot = 0; slot < open.length; slot++) {
      var row = slots.rows.get(slot);
      out.putDouble(waitS(slot))
          .putDouble(freeAtS(slot))
          .putDouble(0)
          .putDouble(speed(row))
          .putDouble(price(row));
      Column.write(declared.vms, row == null ? null : row.vm, out);
    }
  }

  private void writeMask(ByteBuffer out) {
    for (boolean each : open) {
      out.put((byte) (each ? 1 : 0));
    }
  }

  /** All but the clock, which the built-in state lacks too. */
  private List<Column<Simulation>> ownModelColumns() {
    return declared.model.subList(1, declared.model.size());
  }

  private double freeAtS(int slot) {
    return job != null && open[slot] ? slots.rows.get(slot).freeAtS(job.getPesNumber()) : NEVER_S;
  }

  private double waitS(int slot) {
    return job != null && open[slot] ? Math.max(0, freeAtS(slot) - arrivalS) : NEVER_S;
  }

  private double length() {
    return job == null ? 0 : Math.abs(job.getLength());
  }

  private double deadlineS() {
    if (job != null && declared.deadlineS != null) {
      return declared.deadlineS.applyAsDouble(job);
    }
    double stated = attachment.episode.request.scenario().getDeadlineS();
    return stated > 0 ? stated : NEVER_S;
  }

  /** The mask tells a learner what this stand-in for infinity would. */
  private static float forLearner(double seconds) {
    return seconds == NEVER_S ? 0 : (float) seconds;
  }

  private static double speed(BookedVm row) {
    return row == null ? 1 : row.vm.getMips() / BASE_MIPS;
  }

  private static double price(BookedVm row) {
    return row == null ? 0 : row.price;
  }

  private static <R> void writeFloats(List<Column<R>> columns, R row, ByteBuffer out) {
    columns.forEach(
        column -> out.putFloat(row == null ? 0 : (float) column.value().applyAsDouble(row)));
  }
}
