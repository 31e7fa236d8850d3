package org.cloudsimbridge.session;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.cloudsimbridge.v1.SharedMemory;

/**
 * The memory of a batch's tensors. {@code offsets} says where each lies in the agent's memory, and
 * is empty if they are on the heap.
 */
record Blocks(List<ByteBuffer> buffers, List<Long> offsets) {
  private static final String NAME = "/memfd:cloudsim-bridge";
  private static final int KEY_BYTES = 16;
  private static final int ALIGNMENT = 64;

  /** Fewer cost no more in a message. */
  private static final int FEWEST_BYTES = 4096;

  static Blocks of(List<Integer> sizes, SharedMemory offer) {
    boolean pays = sizes.stream().mapToLong(size -> size).sum() >= FEWEST_BYTES;
    var shared = pays && offer.getKey().size() == KEY_BYTES ? mapped(sizes, offer) : null;
    return shared != null
        ? shared
        : new Blocks(sizes.stream().map(ByteBuffer::allocate).toList(), List.of());
  }

  boolean shared() {
    return !offsets.isEmpty();
  }

  /** Null unless that very memory is within reach. On another machine the path is another's. */
  private static Blocks mapped(List<Integer> sizes, SharedMemory offer) {
    var path = Path.of("/proc/" + offer.getPid() + "/fd/" + offer.getFd());
    try {
      if (!Files.readSymbolicLink(path).toString().startsWith(NAME)) {
        return null;
      }
      try (var file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
        var key = ByteBuffer.allocate(KEY_BYTES);
        file.read(key, 0);
        if (!ByteString.copyFrom(key.flip()).equals(offer.getKey())) {
          return null;
        }
        var blocks = new Blocks(new ArrayList<>(), new ArrayList<>());
        long offset = ALIGNMENT;
        for (int size : sizes) {
          blocks.buffers.add(file.map(FileChannel.MapMode.READ_WRITE, offset, size));
          blocks.offsets.add(offset);
          offset += (size + ALIGNMENT - 1L) / ALIGNMENT * ALIGNMENT;
        }
        return blocks;
      }
    } catch (IOException unreachable) {
      return null;
    }
  }
}
