package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.SimEntity;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.Datacenter;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/** Listens to one simulation. By itself it changes nothing, and draws on none of its models. */
public final class Attachment {
  final ModelEpisode episode;
  final Simulation simulation;
  final Declarations declared = new Declarations();
  final List<DatacenterBroker> brokers = new ArrayList<>();
  final List<Datacenter> datacenters = new ArrayList<>();

  /** Every host that the simulation has had, in order of appearance. */
  final List<EnergyMeter> meters = new ArrayList<>();

  final Map<Cloudlet, Host> finishedOn = new IdentityHashMap<>();
  final Set<Vm> lostVms = Collections.newSetFromMap(new IdentityHashMap<>());
  int migrations;

  private final Set<Object> known = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Map<Datacenter, Integer> hostCounts = new IdentityHashMap<>();
  private final Map<Vm, Integer> meteredCloudlets = new IdentityHashMap<>();
  private Decider decider;
  private boolean started;

  Attachment(ModelEpisode episode, Simulation simulation) {
    this.episode = episode;
    this.simulation = simulation;
    simulation.addOnEventProcessingListener(this::observe);
  }

  public Declarations declarations() {
    return declared;
  }

  public int ask(String question, int ownAnswer) {
    chooseDecider();
    return decider instanceof Asker asker && asker.name.equals(question) ? asker.ask() : ownAnswer;
  }

  Decider decider() {
    return decider;
  }

  boolean hasStarted() {
    return started;
  }

  /** The VMs that the brokers have now or wait for. */
  int vmCount() {
    return brokers.stream()
        .mapToInt(each -> each.getVmExecList().size() + each.getVmWaitingList().size())
        .sum();
  }

  /** Ends the episode if the agent needs anything but these. */
  void offer(Set<String> offered) {
    var need = episode.request.unmetNeed(offered);
    if (need != null) {
      var cure =
          switch (need) {
            case "power" -> "; give every host a power model";
            case "deadlines" -> "; call deadlines on the Bridge, or set scenario.deadline_s";
            default -> "";
          };
      throw episode.refuse("the agent needs %s, which the model lacks%s".formatted(need, cure));
    }
  }

  private void observe(SimEvent event) {
    if (!started) {
      started = true;
      chooseDecider();
      List.copyOf(simulation.getEntityList()).forEach(this::meet);
    }
    meet(event.getSource());
    meet(event.getDestination());
    if (event.getTag() == CloudSimTag.CLOUDLET_RETURN
        && event.getData() instanceof Cloudlet cloudlet) {
      finishedOn.put(cloudlet, cloudlet.getVm().getHost());
    }
    if (decider != null) {
      decider.observe(event);
    }
  }

  private void chooseDecider() {
    if (declared.closed) {
      return;
    }
    declared.closed = true;
    var decision = episode.request.decision(declared.questions.keySet());
    decider =
        switch (decision) {
          case Request.NO_DECISION -> null;
          case Request.PLACEMENT -> new Placer(this);
          case Request.DISPATCH -> new Dispatcher(this);
          case Request.BATCH -> new Batcher(this);
          default -> asker(decision);
        };
  }

  private Asker asker(String question) {
    if (!declared.questions.containsKey(question)) {
      var offered =
          Stream.concat(
              Stream.of(Request.PLACEMENT, Request.DISPATCH, Request.BATCH),
              declared.questions.keySet().stream());
      throw episode.refuse(
          "the agent decides %s, but the model offers %s"
              .formatted(question, String.join(", ", offered.toList())));
    }
    return new Asker(this, question);
  }

  private void meet(SimEntity entity) {
    if (entity instanceof Datacenter datacenter) {
      meetHosts(datacenter);
    }
    if (!(entity instanceof Datacenter || entity instanceof DatacenterBroker)
        || !known.add(entity)) {
      return;
    }
    if (entity instanceof Datacenter datacenter) {
      datacenters.add(datacenter);
      datacenter.addOnVmMigrationFinishListener(
          info -> {
            migrations++;
            if (!info.isMigrationSuccessful()) {
              lostVms.add(info.getVm());
            }
          });
    } else {
      brokers.add((DatacenterBroker) entity);
    }
    if (decider != null) {
      decider.takeOver(entity);
    }
  }

  private void meetHosts(Datacenter datacenter) {
    Integer count = datacenter.getHostList().size();
    if (!count.equals(hostCounts.put(datacenter, count))) {
      for (var host : datacenter.getHostList()) {
        if (known.add(host)) {
          meters.add(new EnergyMeter(host, meteredCloudlets));
        }
      }
    }
  }
}
