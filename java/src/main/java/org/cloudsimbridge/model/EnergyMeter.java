package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.cloudsimplus.cloudlets.CloudletExecution;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/**
 * Integrates a host's own power model. CloudSim Plus works out each span's load only at its end, so
 * the meter follows the host's updates.
 */
final class EnergyMeter {
  private record Load(double fromS, double mips) {}

  final Host host;

  /** For each VM, how many of its finished cloudlets some meter has counted. */
  private final Map<Vm, Integer> counted;

  private final List<Load> loads = new ArrayList<>();
  private double energyJ;
  private double meteredS;
  private boolean on;

  EnergyMeter(Host host, Map<Vm, Integer> counted) {
    this.host = host;
    this.counted = counted;
    meteredS = host.getSimulation().clock();
    on = host.isActive();
    if (Usage.hasPowerModel(host)) {
      host.addOnUpdateProcessingListener(info -> advance());
      host.addOnStartupListener(info -> advance());
      host.addOnShutdownListener(info -> advance());
    }
  }

  double energyJ() {
    advance();
    return energyJ;
  }

  private void advance() {
    double nowS = host.getSimulation().clock();
    loads.clear();
    host.getVmList().forEach(this::collect);
    if (on && nowS > meteredS) {
      loads.sort(Comparator.comparingDouble(Load::fromS));
      loads.add(new Load(nowS, 0));
      double capacity = Math.max(host.getMips() * host.getWorkingPesNumber(), 1e-9);
      double mips = 0;
      for (var load : loads) {
        if (load.fromS() > meteredS) {
          energyJ += (load.fromS() - meteredS) * Usage.powerW(host, mips / capacity);
          meteredS = load.fromS();
        }
        mips += load.mips();
      }
    }
    meteredS = nowS;
    on = host.isActive();
  }

  private void collect(Vm vm) {
    var scheduler = vm.getCloudletScheduler();
    var finished = scheduler.getCloudletFinishedList();
    int before = Objects.requireNonNullElse(counted.put(vm, finished.size()), 0);
    finished.subList(Math.min(before, finished.size()), finished.size()).forEach(this::collect);
    scheduler.getCloudletExecList().forEach(this::collect);
  }

  private void collect(CloudletExecution execution) {
    loads.add(new Load(execution.getCloudlet().getStartTime(), Usage.mips(execution)));
  }
}
