package org.cloudsimbridge.model;

import java.util.Arrays;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;
import org.cloudsimplus.vms.Vm;

/**
 * A VM with an estimate of when each of its cores comes free, were its cloudlets to run in order
 * and at full speed. Reading the model's own queue would take longer with every cloudlet.
 */
final class BookedVm {
  final Vm vm;
  final double price;

  private double[] freeAtS; // [cores], in rising order
  private int booked;

  BookedVm(Vm vm) {
    this.vm = vm;
    freeAtS = new double[(int) Math.max(1, vm.getPesNumber())];
    // What VmCost charges for a second of it.
    var host = vm.getHost();
    double hostsPrice = host.getDatacenter().getCharacteristics().getCostPerSecond();
    price = hostsPrice * vm.getTotalMipsCapacity() / Math.max(host.getMips(), 1);
  }

  static boolean isUp(Vm vm) {
    return vm.isCreated() && !vm.isFailed() && !vm.isShuttingDown();
  }

  /** A space-shared VM would never start a cloudlet that is wider than itself. */
  boolean canRun(Cloudlet cloudlet) {
    return vm.getBroker() == cloudlet.getBroker()
        && (cloudlet.getPesNumber() <= vm.getPesNumber()
            || !(vm.getCloudletScheduler() instanceof CloudletSchedulerSpaceShared));
  }

  double freeAtS(long cores) {
    return freeAtS[(int) Math.min(cores, freeAtS.length) - 1];
  }

  void book(Cloudlet cloudlet, double arrivalS) {
    if (vm.getPesNumber() != freeAtS.length
        && vm.getPesNumber() > 0) { // it was scaled, or lost cores
      freeAtS = Arrays.copyOf(freeAtS, (int) vm.getPesNumber());
      Arrays.sort(freeAtS);
    }
    int cores = (int) Math.min(cloudlet.getPesNumber(), freeAtS.length);
    double spanS = Math.abs(cloudlet.getLength()) / vm.getMips() * cloudlet.getPesNumber() / cores;
    Arrays.fill(freeAtS, 0, cores, Math.max(arrivalS, freeAtS(cores)) + spanS);
    Arrays.sort(freeAtS);
    booked++;
  }

  /** Once its queue is empty, the estimate is exact again. */
  void finished(double nowS) {
    if (booked > 0 && --booked == 0) {
      Arrays.fill(freeAtS, nowS);
    }
  }
}
