package org.cloudsimbridge.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import org.cloudsimbridge.v1.PlacementScenario;

/**
 * A lower bound on the power with which any set of the hosts can serve a load and hold some of one
 * resource, such as RAM.
 *
 * <p>It keeps host counts whole, lets VMs be split, and puts the lower convex envelope in place of
 * each power curve. Branch and bound finds the best counts, pruning by Lagrangian duality. Where a
 * fleet is too large for that search, the dual value stands in, which is then close to it.
 */
final class EnergyBound {
  private static final int MAX_NODES = 20_000;

  /** Running totals drift by rounding, and a load a hair too high could ask for one more host. */
  private static final double DRIFT_MIPS = 1e-4;

  /** A straight piece of one type's envelope. */
  private record Piece(int type, double mips, double wattsPerMips) {}

  /**
   * Prices of load and of the resource, and what a host of each type loses or gains at those
   * prices.
   */
  private record Prices(double perMips, double perUnit, double[] hostW) {}

  private final boolean keepsOn;
  private final int[] counts; // [types]
  private final double[] idleW;
  private final double[] capacityMips;
  private final double[] units;
  private final List<Piece> pieces = new ArrayList<>(); // cheapest first

  // The state of one search. `on` stays at the last optimum, which is the next one's first guess.
  private final int[] on;
  private final int[] trial;
  private double neededMips;
  private double neededUnits;
  private double bestW;
  private int nodes;

  EnergyBound(PlacementScenario scenario, ToDoubleFunction<PlacementScenario.HostType> resource) {
    keepsOn = scenario.getKeepOn() && !scenario.hasFailures();
    int types = scenario.getHostTypesCount();
    counts = new int[types];
    idleW = new double[types];
    capacityMips = new double[types];
    units = new double[types];
    trial = new int[types];
    scenario.getHostsList().forEach(type -> counts[type]++);
    on = counts.clone();
    for (int type = 0; type < types; type++) {
      var host = scenario.getHostTypes(type);
      idleW[type] = host.getPowerW(0);
      capacityMips[type] = (double) host.getCores() * host.getCoreMips();
      units[type] = resource.applyAsDouble(host);
      addEnvelope(type, host.getPowerWList());
    }
    pieces.sort(Comparator.comparingDouble(Piece::wattsPerMips));
  }

  double powerW(double mips, double held) {
    neededMips = Math.max(0, mips - DRIFT_MIPS);
    neededUnits = held;
    if (keepsOn) {
      return leastPowerW(counts);
    }
    var prices = bestPrices();
    bestW = leastPowerW(on);
    nodes = 0;
    double dualW = dualW(prices);
    search(0, dualW, prices);
    return nodes > MAX_NODES ? Math.max(0, dualW) : bestW;
  }

  /** Tries the counts of one type, outward from the dual's choice, while they might still win. */
  private void search(int type, double floorW, Prices prices) {
    if (type == counts.length) {
      double powerW = leastPowerW(trial);
      if (powerW < bestW) {
        bestW = powerW;
        System.arraycopy(trial, 0, on, 0, on.length);
      }
      return;
    }
    double hostW = prices.hostW()[type];
    for (int away = 0; away <= counts[type] && ++nodes <= MAX_NODES; away++) {
      double raisedW = floorW + away * Math.abs(hostW);
      if (raisedW >= bestW) {
        return;
      }
      trial[type] = hostW >= 0 ? away : counts[type] - away;
      search(type + 1, raisedW, prices);
    }
  }

  /** With these hosts on, the cheapest pieces fill first. Infinite if they cannot do. */
  private double leastPowerW(int[] hosts) {
    double powerW = 0;
    double heldUnits = 0;
    for (int type = 0; type < hosts.length; type++) {
      powerW += hosts[type] * idleW[type];
      heldUnits += hosts[type] * units[type];
    }
    double leftMips = neededMips;
    for (int i = 0; i < pieces.size() && leftMips > 0; i++) {
      var piece = pieces.get(i);
      double mips = Math.min(leftMips, hosts[piece.type()] * piece.mips());
      powerW += mips * piece.wattsPerMips();
      leftMips -= mips;
    }
    return leftMips > 0 || heldUnits < neededUnits ? Double.POSITIVE_INFINITY : powerW;
  }

  /** Any prices give a valid floor, so the search for the best ones need not be exact. */
  private Prices bestPrices() {
    double maxPerMips = pieces.get(pieces.size() - 1).wattsPerMips();
    for (int type = 0; type < counts.length; type++) {
      maxPerMips = Math.max(maxPerMips, 0) + idleW[type] / capacityMips[type];
    }
    double perMips = peak(maxPerMips, price -> dualW(withBestUnitPrice(price)));
    return withBestUnitPrice(perMips);
  }

  private Prices withBestUnitPrice(double perMips) {
    var hostW = gainsAt(perMips);
    // The dual is piecewise linear in this price, with a corner where each type breaks even.
    var best = new Prices(perMips, 0, hostW);
    for (int corner = 0; corner < counts.length; corner++) {
      double perUnit = Math.max(0, hostW[corner] / units[corner]);
      var netW = hostW.clone();
      for (int type = 0; type < counts.length; type++) {
        netW[type] -= perUnit * units[type];
      }
      var prices = new Prices(perMips, perUnit, netW);
      best = dualW(prices) > dualW(best) ? prices : best;
    }
    return best;
  }

  /** For each type, the least of its power minus the price of the load that it serves. */
  private double[] gainsAt(double perMips) {
    var hostW = idleW.clone();
    for (var piece : pieces) {
      if (piece.wattsPerMips() < perMips) {
        hostW[piece.type()] += piece.mips() * (piece.wattsPerMips() - perMips);
      }
    }
    return hostW;
  }

  private double dualW(Prices prices) {
    double floorW = prices.perMips() * neededMips + prices.perUnit() * neededUnits;
    for (int type = 0; type < counts.length; type++) {
      floorW += counts[type] * Math.min(0, prices.hostW()[type]);
    }
    return floorW;
  }

  /** Where a concave function peaks between 0 and {@code high}. */
  private static double peak(double high, DoubleUnaryOperator function) {
    double low = 0;
    for (int round = 0; round < 20; round++) {
      double middle = (low + high) / 2;
      if (function.applyAsDouble(middle + (high - low) * 1e-3) > function.applyAsDouble(middle)) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** From each corner of the envelope, the next is the entry that is reached at the least slope. */
  private void addEnvelope(int type, List<Double> tableW) {
    double stepMips = capacityMips[type] / (tableW.size() - 1);
    for (int from = 0; from < tableW.size() - 1; ) {
      int to = from;
      double slope = Double.POSITIVE_INFINITY;
      for (int next = from + 1; next < tableW.size(); next++) {
        double candidate = (tableW.get(next) - tableW.get(from)) / ((next - from) * stepMips);
        if (candidate <= slope) {
          slope = candidate;
          to = next;
        }
      }
      pieces.add(new Piece(type, (to - from) * stepMips, slope));
      from = to;
    }
  }
}
