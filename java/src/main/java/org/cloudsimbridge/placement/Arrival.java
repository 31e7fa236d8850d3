package org.cloudsimbridge.placement;

/** A VM as it is asked for. {@code type} and {@code batch} are -1 where the workload has none. */
record Arrival(
    long id,
    double timeS,
    double durationS,
    int type,
    int batch,
    double cores,
    double coreMips,
    int ramMb,
    Load load) {
  double capacityMips() {
    return cores * coreMips;
  }
}
