package org.cloudsimbridge.placement;

import org.cloudsimplus.power.PowerMeasurement;
import org.cloudsimplus.power.models.PowerModelHostAbstract;

/** Mends {@code PowerModelHostSpec}, which does not interpolate and ignores that a host is off. */
final class TablePowerModel extends PowerModelHostAbstract {
  private final double[] tableW;

  TablePowerModel(double[] tableW) {
    this.tableW = tableW;
  }

  @Override
  public PowerMeasurement getPowerMeasurement() {
    if (!getHost().isActive()) {
      return new PowerMeasurement();
    }
    return new PowerMeasurement(
        idleW(), getPowerInternal(getHost().getCpuPercentUtilization()) - idleW());
  }

  /** Declared here, since py4j does not find the interface's default method. */
  @Override
  public double getPower() {
    return getPowerMeasurement().getTotalPower();
  }

  @Override
  protected double getPowerInternal(double load) {
    double position = load * (tableW.length - 1);
    int below = Math.min((int) position, tableW.length - 2);
    return tableW[below] + (position - below) * (tableW[below + 1] - tableW[below]);
  }

  double idleW() {
    return tableW[0];
  }

  double fullW() {
    return tableW[tableW.length - 1];
  }
}
