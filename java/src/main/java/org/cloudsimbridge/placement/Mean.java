package org.cloudsimbridge.placement;

/** A running mean, which is null while there is nothing to measure. */
final class Mean {
  private double sum;
  private long count;

  void add(double value) {
    sum += value;
    count++;
  }

  Double value() {
    return ratio(sum, count);
  }

  static Double ratio(double part, double whole) {
    return whole > 0 ? part / whole : null;
  }
}
