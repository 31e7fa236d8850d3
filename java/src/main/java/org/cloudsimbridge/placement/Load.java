package org.cloudsimbridge.placement;

/**
 * A VM's part of the traces. It is read either by intervals, from an offset and round and round, or
 * as fragments that each end {@code untilS} after the VM's start.
 */
record Load(float[] cpu, double[] untilS, int begin, int length, int offset, double meanShare) {
  double shareInInterval(int intervalsSinceArrival) {
    return cpu[begin + (int) (((long) offset + intervalsSinceArrival) % length)];
  }

  double shareOf(int fragment) {
    return length == 0 ? meanShare : cpu[begin + fragment];
  }

  double endOf(int fragment) {
    return fragment + 1 < length ? untilS[begin + fragment] : Double.POSITIVE_INFINITY;
  }
}
