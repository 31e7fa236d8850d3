package org.cloudsimbridge.model;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** An observation of a model, with the code that writes it. */
record Tensor(TensorSpec spec, Consumer<ByteBuffer> writer) {
  /** The values of tables, one after another, as float32. */
  static Tensor state(List<Tensor> tables) {
    var names = tables.stream().flatMap(table -> table.cellNames().stream()).toList();
    var doubles = ByteBuffer.allocate(names.size() * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    return new Tensor(
        Specs.of("state", DType.DTYPE_FLOAT32, names.size()).addAllColumns(names).build(),
        out -> {
          doubles.clear();
          tables.forEach(table -> table.writer.accept(doubles));
          for (doubles.flip(); doubles.hasRemaining(); ) {
            out.putFloat((float) doubles.getDouble());
          }
        });
  }

  private List<String> cellNames() {
    if (spec.getShapeCount() == 1) {
      return spec.getColumnsList();
    }
    var names = new ArrayList<String>();
    for (int row = 0; row < spec.getShape(0); row++) {
      for (var column : spec.getColumnsList()) {
        names.add(spec.getName() + row + "_" + column);
      }
    }
    return names;
  }
}
