package org.cloudsimbridge.model;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.v1.ModelScenario;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;
import org.cloudsimplus.vms.VmCost;

/** The summary, the reward and the log of a model, over all the simulations that it attached. */
final class Results {
  static final String LOG_HEADER = "cloudlet,vm,host,start_s,finish_s";
  static final List<String> NAMES =
      List.of(
          "makespan_s",
          "mean_response_s",
          "cloudlets_finished",
          "cloudlets_unfinished",
          "vms_failed",
          "vms_lost",
          "migrations",
          "energy_kwh",
          "cost",
          "decisions",
          "refusals",
          "reward",
          "decision_ms");

  int decisions;
  int refusals;

  private final List<Attachment> attachments;
  private final ModelScenario.Reward weights;
  private Map<String, Object> summary;

  Results(List<Attachment> attachments, ModelScenario.Reward weights) {
    this.attachments = attachments;
    this.weights = weights;
  }

  /** Without a reward of the model's own, all of it comes at the end. */
  double rewardSoFar(boolean ended) {
    return ended ? (Double) summary().get("reward") : Objects.requireNonNullElse(ownReward(), 0.0);
  }

  Map<String, Object> summary() {
    if (summary != null) {
      return summary;
    }
    int finished = 0;
    int unfinished = 0;
    double makespanS = 0;
    double responsesS = 0;
    for (var attachment : attachments) {
      for (var cloudlet : cloudlets(attachment)) {
        if (attachment.finishedOn.containsKey(cloudlet) || cloudlet.isFinished()) {
          finished++;
          makespanS = Math.max(makespanS, cloudlet.getFinishTime());
          responsesS +=
              cloudlet.getFinishTime()
                  - cloudlet.getBrokerArrivalTime()
                  - cloudlet.getSubmissionDelay();
        } else {
          unfinished++;
        }
      }
    }
    double responseS = responsesS / Math.max(finished, 1);
    Double energyJ = energyJ();
    double cost =
        vms().filter(Results::wasPlaced).mapToDouble(vm -> new VmCost(vm).getTotalCost()).sum();
    // Logarithms make a percent of each worth its weight, whatever the size of the model.
    double usual =
        -weights.getResponse() * Math.log1p(responseS)
            - weights.getMakespan() * Math.log1p(makespanS)
            - weights.getEnergy() * Math.log1p(energyJ == null ? 0 : energyJ)
            - weights.getCost() * Math.log1p(cost)
            - weights.getUnfinished() * unfinished / Math.max(finished + unfinished, 1);
    var all = new LinkedHashMap<String, Object>();
    all.put("makespan_s", finished == 0 ? null : makespanS);
    all.put("mean_response_s", finished == 0 ? null : responseS);
    all.put("cloudlets_finished", finished);
    all.put("cloudlets_unfinished", unfinished);
    all.put("vms_failed", vms().filter(vm -> vm.isFailed() || !wasPlaced(vm)).count());
    all.put("vms_lost", attachments.stream().mapToInt(each -> each.lostVms.size()).sum());
    all.put("migrations", attachments.stream().mapToInt(each -> each.migrations).sum());
    all.put("energy_kwh", energyJ == null ? null : energyJ / 3.6e6);
    all.put("cost", cost);
    all.put("decisions", decisions);
    all.put("refusals", refusals);
    all.put("reward", Objects.requireNonNullElse(ownReward(), usual));
    for (var attachment : attachments) {
      attachment.declared.metrics.forEach(
          (name, metric) -> {
            double value = metric.getAsDouble();
            Require.that(!all.containsKey(name), "two simulations have the metric " + name);
            all.put(name, Double.isFinite(value) ? value : null);
          });
    }
    summary = all;
    return summary;
  }

  void writeCloudlets(CsvLog log) {
    for (var attachment : attachments) {
      for (var cloudlet : cloudlets(attachment)) {
        var vm = cloudlet.getVm();
        var host = attachment.finishedOn.getOrDefault(cloudlet, vm.getHost());
        boolean finished = attachment.finishedOn.containsKey(cloudlet) || cloudlet.isFinished();
        log.row(
            cloudlet.getId(),
            vm == Vm.NULL ? null : vm.getId(),
            host == Host.NULL ? null : host.getId(),
            cloudlet.getStartTime() < 0 ? null : cloudlet.getStartTime(),
            finished ? cloudlet.getFinishTime() : null);
      }
    }
  }

  /** Null if the model has none. */
  private Double ownReward() {
    Double total = null;
    for (var attachment : attachments) {
      if (attachment.declared.reward != null) {
        total = (total == null ? 0 : total) + attachment.declared.reward.getAsDouble();
      }
    }
    return total;
  }

  /** Null unless every host has a power model. */
  private Double energyJ() {
    var meters = attachments.stream().flatMap(each -> each.meters.stream()).toList();
    boolean known =
        !meters.isEmpty() && meters.stream().allMatch(meter -> Usage.hasPowerModel(meter.host));
    return known ? meters.stream().mapToDouble(EnergyMeter::energyJ).sum() : null;
  }

  private Stream<Vm> vms() {
    return once(
        attachments.stream()
            .flatMap(each -> each.brokers.stream())
            .<List<Vm>>flatMap(
                each ->
                    Stream.of(
                        each.getVmCreatedList(), each.getVmFailedList(), each.getVmWaitingList()))
            .flatMap(List::stream));
  }

  private static boolean wasPlaced(Vm vm) {
    return vm.getHost() != Host.NULL;
  }

  private static List<Cloudlet> cloudlets(Attachment attachment) {
    return once(attachment.brokers.stream()
            .flatMap(each -> each.getCloudletSubmittedList().stream()))
        .toList();
  }

  /** A model may submit one again. Equality will not do, since ids recur. */
  private static <T> Stream<T> once(Stream<T> items) {
    Set<T> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return items.filter(seen::add);
  }
}
