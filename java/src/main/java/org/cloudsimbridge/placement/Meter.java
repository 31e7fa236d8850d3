package org.cloudsimbridge.placement;

/** Exact integrals over a span of time: one interval, or the episode. */
final class Meter {
  double energyJ;
  double cost;
  double carbonKg;
  double bill;

  /** The part of the energy that the last two are of. */
  double chargedJ;

  double demandedMi;
  double unservedMi;

  /** Time that tasks spent running or waiting, and the part of it that brought no progress. */
  double taskS;

  double lostS;
  double hostOnS;
  double overloadS;
  double migrationS;
  int migrations;
  int evictions;

  /** Counts tasks that have no host. */
  void absent(int tasks, double demandMips, double spanS) {
    taskS += tasks * spanS;
    lostS += tasks * spanS;
    demandedMi += demandMips * spanS;
    unservedMi += demandMips * spanS;
  }

  void add(Meter other) {
    energyJ += other.energyJ;
    cost += other.cost;
    carbonKg += other.carbonKg;
    bill += other.bill;
    evictions += other.evictions;
    demandedMi += other.demandedMi;
    unservedMi += other.unservedMi;
    taskS += other.taskS;
    lostS += other.lostS;
    hostOnS += other.hostOnS;
    overloadS += other.overloadS;
    migrationS += other.migrationS;
    migrations += other.migrations;
  }
}
