package org.cloudsimbridge.placement;

import java.nio.ByteBuffer;
import java.util.List;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** The forms of a placement action. */
public final class Actions {
  /** A score for each VM and host, a host for each VM, or a host for each row of new_vms. */
  public enum Form {
    MATRIX,
    HOSTS,
    NEW_HOSTS;

    public static Form named(String name) {
      return name.equals("hosts") ? HOSTS : name.equals("new_hosts") ? NEW_HOSTS : MATRIX;
    }
  }

  private Actions() {}

  public static List<TensorSpec> specs(int slots, int offered, int hosts) {
    return List.of(
        Specs.of("matrix", DType.DTYPE_FLOAT32, slots, hosts).build(),
        Specs.of("hosts", DType.DTYPE_INT32, slots).setChoices(hosts).build(),
        Specs.of("new_hosts", DType.DTYPE_INT32, offered).setChoices(hosts).build());
  }

  public static void readHosts(ByteBuffer action, int[] numbers, int hosts) {
    action.asIntBuffer().get(numbers);
    for (int number : numbers) {
      Require.range("a host number in the action", number, -1, hosts - 1);
    }
  }

  public static void readScores(ByteBuffer action, float[] scores, int hosts) {
    action.asFloatBuffer().get(scores);
    for (int i = 0; i < scores.length; i++) {
      if (Float.isNaN(scores[i])) {
        throw new IllegalArgumentException(
            "the action has NaN at slot %d, host %d".formatted(i / hosts, i % hosts));
      }
    }
  }
}
