package org.cloudsimbridge.env;

import org.cloudsimbridge.v1.Limit;

/** Checks on what an agent sent. Each failure names the value. */
public final class Require {
  private Require() {}

  public static void that(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }

  public static void count(String name, long count, Limit limit) {
    range(name, count, 1, limit.getNumber());
  }

  public static void range(String name, long value, long min, long max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          name + " is " + value + "; expected " + min + " to " + max);
    }
  }

  public static void positive(String name, double value) {
    if (!(value > 0 && Double.isFinite(value))) {
      throw new IllegalArgumentException(name + " is " + value + "; expected a positive number");
    }
  }

  public static void atLeast(String name, double value, double min) {
    if (!(value >= min && Double.isFinite(value))) {
      throw new IllegalArgumentException(name + " is " + value + "; expected at least " + min);
    }
  }
}
