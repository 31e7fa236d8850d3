package org.cloudsimbridge.placement;

import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;

/** Fails and repairs hosts as the workload says. A host is down while any of its outages lasts. */
final class Outages {
  private Outages() {}

  static void schedule(Tensors workload, MigratingDatacenter datacenter, Journal journal) {
    int rows = workload.rows("failure_host", "failure_s", "repair_s");
    var numbers = workload.ints("failure_host");
    var failuresS = workload.doubles("failure_s");
    var repairsS = workload.doubles("repair_s");
    var outages = new int[datacenter.hosts.size()];
    for (int row = 0; row < rows; row++) {
      Require.range("failure_host", numbers.get(row), 0, outages.length - 1);
      Require.atLeast("failure_s", failuresS.get(row), 0);
      Require.atLeast("repair_s", repairsS.get(row), failuresS.get(row));
      var host = datacenter.hosts.get(numbers.get(row));
      double repairS = repairsS.get(row);
      datacenter.at(
          failuresS.get(row),
          () -> {
            journal.failure(host, repairS);
            if (outages[host.index]++ == 0) {
              datacenter.fail(host);
            }
          });
      datacenter.at(
          repairS,
          () -> {
            if (--outages[host.index] == 0) {
              datacenter.repair(host);
            }
          });
    }
  }
}
