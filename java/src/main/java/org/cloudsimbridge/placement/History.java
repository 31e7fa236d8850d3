package org.cloudsimbridge.placement;

/** Series over the last intervals, each oldest first, with zeros before their beginning. */
public final class History {
  public static final int LENGTH = 29;

  public final float[] values; // [series, LENGTH]

  public History(int series) {
    values = new float[series * LENGTH];
  }

  /** Ages every series by an interval. Each then needs its {@link #setLast}. */
  public void shift() {
    System.arraycopy(values, 1, values, 0, values.length - 1);
  }

  public void setLast(int series, double value) {
    values[(series + 1) * LENGTH - 1] = (float) value;
  }
}
