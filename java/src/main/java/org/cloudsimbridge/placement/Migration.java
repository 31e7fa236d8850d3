package org.cloudsimbridge.placement;

/** A live migration that is under way. */
record Migration(
    TracedVm vm,
    PooledHost source,
    PooledHost target,
    double startS,
    double durationS,
    double speedShare,
    double powerW) {
  double endS() {
    return startS + durationS;
  }
}
