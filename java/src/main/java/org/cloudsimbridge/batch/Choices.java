package org.cloudsimbridge.batch;

import java.nio.ByteBuffer;
import java.util.List;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** An action on all tasks: a VM for each, or -1, and a rank. */
public record Choices(int[] vms, double[] ranks) {
  public static List<TensorSpec> specs(int tasks, int vms) {
    return List.of(
        Specs.of("vms", DType.DTYPE_INT32, tasks).setChoices(vms).build(),
        Specs.of("schedule", DType.DTYPE_FLOAT64, tasks, 2)
            .addColumns("vm")
            .addColumns("rank")
            .build());
  }

  public static Choices read(ByteBuffer action, String form, int tasks, int vms) {
    var choices = new Choices(new int[tasks], new double[tasks]);
    boolean ranked = form.equals("schedule");
    for (int task = 0; task < tasks; task++) {
      double vm = ranked ? action.getDouble() : action.getInt();
      choices.vms[task] = (int) vm;
      choices.ranks[task] = ranked ? action.getDouble() + 0.0 : 0; // which makes -0 a plain 0
      if (choices.vms[task] != vm || Double.isNaN(choices.ranks[task])) {
        throw new IllegalArgumentException(
            "the action has %s and %s for task %d; expected a VM's number and a rank"
                .formatted(vm, choices.ranks[task], task));
      }
      Require.range("a VM in the action", choices.vms[task], -1, vms - 1);
    }
    return choices;
  }
}
