package org.cloudsimbridge.env;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.Tensor;

/** Typed views, without a copy, of the named vectors that an agent sent. */
public record Tensors(List<Tensor> tensors) {
  public DoubleBuffer doubles(String name) {
    return bytes(name, DType.DTYPE_FLOAT64).asDoubleBuffer();
  }

  public FloatBuffer floats(String name) {
    return bytes(name, DType.DTYPE_FLOAT32).asFloatBuffer();
  }

  public IntBuffer ints(String name) {
    return bytes(name, DType.DTYPE_INT32).asIntBuffer();
  }

  public ByteBuffer bools(String name) {
    return bytes(name, DType.DTYPE_BOOL);
  }

  /** The length that these vectors share, as the columns of one table must. */
  public int rows(String... names) {
    int[] lengths =
        tensors.stream()
            .filter(tensor -> List.of(names).contains(tensor.getName()))
            .mapToInt(tensor -> tensor.getData().size() / Specs.bytes(tensor.getDtype()))
            .distinct()
            .toArray();
    Require.that(
        lengths.length == 1, "the workload needs " + String.join(", ", names) + " of one length");
    return lengths[0];
  }

  private ByteBuffer bytes(String name, DType dtype) {
    for (var tensor : tensors) {
      if (tensor.getName().equals(name)) {
        Require.that(
            tensor.getDtype() == dtype && tensor.getData().size() % Specs.bytes(dtype) == 0,
            "tensor " + name + " must hold whole values of " + dtype);
        return tensor.getData().asReadOnlyByteBuffer().slice().order(ByteOrder.LITTLE_ENDIAN);
      }
    }
    throw new IllegalArgumentException("tensor " + name + " is missing");
  }
}
