package org.cloudsimbridge.env;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** A named quantity of a row, so that a column's name and its meaning stand together. */
public record Column<R>(String name, ToDoubleFunction<R> value) {
  public static <R> List<String> names(List<Column<R>> columns) {
    return columns.stream().map(Column::name).toList();
  }

  /** Appends one float64 row, of zeros for null. */
  public static <R> void write(List<Column<R>> columns, R row, ByteBuffer out) {
    for (int i = 0; i < columns.size(); i++) {
      out.putDouble(row == null ? 0 : columns.get(i).value.applyAsDouble(row));
    }
  }
}
