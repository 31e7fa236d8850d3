package org.cloudsimbridge.env;

import java.util.List;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** Builds and measures tensor specs. */
public final class Specs {
  private Specs() {}

  public static TensorSpec.Builder of(String name, DType dtype, Integer... shape) {
    return TensorSpec.newBuilder().setName(name).setDtype(dtype).addAllShape(List.of(shape));
  }

  /** A float64 table with the given leading axes. */
  public static TensorSpec table(String name, List<String> columns, Integer... rows) {
    return of(name, DType.DTYPE_FLOAT64, rows)
        .addShape(columns.size())
        .addAllColumns(columns)
        .setTable(true)
        .build();
  }

  /** The size of one environment's tensor. */
  public static long bytes(TensorSpec spec) {
    long bytes = bytes(spec.getDtype());
    for (int extent : spec.getShapeList()) {
      bytes *= extent;
    }
    return bytes;
  }

  static int bytes(DType dtype) {
    return switch (dtype) {
      case DTYPE_BOOL -> 1;
      case DTYPE_FLOAT32, DTYPE_INT32 -> 4;
      case DTYPE_FLOAT64 -> 8;
      default -> throw new IllegalArgumentException("a tensor has no known dtype");
    };
  }
}
