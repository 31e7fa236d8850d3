package org.cloudsimbridge.model;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.cloudsimbridge.placement.Actions;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.allocationpolicies.VmAllocationPolicy;
import org.cloudsimplus.allocationpolicies.VmAllocationPolicyAbstract;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.SimEntity;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.datacenters.Datacenter;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/** Lets the agent place each new VM, and migrate VMs at each interval. */
final class Placer implements Decider {
  /** How often the agent may choose for one VM before the first host with room stands in. */
  private static final int TRIES = 2;

  private final Attachment attachment;
  private final Actions.Form form;
  private final boolean matrix;

  /** The VMs that datacenters are about to create. The agent decides on all of them at once. */
  private final List<Vm> due = new ArrayList<>();

  private final Map<Vm, Integer> plan = new IdentityHashMap<>();
  private final Set<Vm> offered = Collections.newSetFromMap(new IdentityHashMap<>());
  private PlacementTables tables;
  private int[] numbers; // [slots]
  private float[] scores; // [slots, hosts]

  Placer(Attachment attachment) {
    this.attachment = attachment;
    var request = attachment.episode.request;
    form = Actions.Form.named(request.setup().getAction());
    matrix = form == Actions.Form.MATRIX;
    if (request.scenario().getMigrations() && form != Actions.Form.NEW_HOSTS) {
      new Ticker(
          attachment.simulation, request.scenario().getIntervalS(), this::isBusy, this::migrate);
    }
  }

  @Override
  public void takeOver(SimEntity entity) {
    if (entity instanceof DatacenterBroker broker) {
      broker.setBatchVmCreation(false); // a batch goes past the function below
    } else if (entity instanceof Datacenter datacenter) {
      datacenter.disableMigrations();
      var policy = datacenter.getVmAllocationPolicy();
      var own =
          policy instanceof VmAllocationPolicyAbstract stock
              ? stock.getFindHostForVmFunction()
              : null;
      policy.setFindHostForVmFunction(
          (asked, vm) -> isDue(vm) ? place(vm) : asWritten(asked, own, vm));
    }
  }

  @Override
  public void observe(SimEvent event) {
    if (event.getTag() != CloudSimTag.VM_CREATE_ACK || !(event.getData() instanceof Vm vm)) {
      return;
    }
    if (event.getDestination() instanceof Datacenter) {
      due.add(vm);
      return;
    }
    boolean wasDue = due.removeIf(each -> each == vm);
    if (!offered.remove(vm) && wasDue && vm.isCreated()) {
      throw attachment.episode.refuse(
          "the model's allocation policy placed %s without findHostForVm, through which an agent takes over"
              .formatted(vm));
    }
  }

  @Override
  public List<Tensor> tensors() {
    attachment.offer(
        tables.hosts.stream().allMatch(Usage::hasPowerModel) ? Set.of("power") : Set.of());
    return tables.tensors();
  }

  @Override
  public List<TensorSpec> actions() {
    return Actions.specs(numbers.length, numbers.length, tables.hosts.size());
  }

  @Override
  public Message scenario() {
    return tables.scenario;
  }

  @Override
  public void accept(ByteBuffer action) {
    int hosts = tables.hosts.size();
    if (matrix) {
      scores = scores == null ? new float[numbers.length * hosts] : scores;
      Actions.readScores(action, scores, hosts);
    } else {
      Actions.readHosts(action, numbers, hosts);
    }
  }

  @Override
  public String whyNeverAsked() {
    return "no broker of the model submitted a VM that a host could take";
  }

  private boolean isDue(Vm vm) {
    return !vm.isCreated() && due.stream().anyMatch(each -> each == vm);
  }

  /** For a model that looks for a host by itself, as for a migration of its own. */
  private static Optional<Host> asWritten(
      VmAllocationPolicy policy, BiFunction<VmAllocationPolicy, Vm, Optional<Host>> own, Vm vm) {
    if (!(policy instanceof VmAllocationPolicyAbstract stock)) {
      return Optional.empty();
    }
    var ours = stock.getFindHostForVmFunction();
    try {
      return stock.setFindHostForVmFunction(own).findHostForVm(vm);
    } finally {
      stock.setFindHostForVmFunction(ours);
    }
  }

  private Optional<Host> place(Vm vm) {
    if (tables == null) {
      tables = new PlacementTables(attachment);
      numbers = new int[tables.slots.rows.size()];
    }
    var host = choose(vm);
    plan.remove(vm);
    due.removeIf(each -> each == vm);
    offered.add(vm);
    return host;
  }

  private Optional<Host> choose(Vm vm) {
    for (int tries = 0; ; tries++) {
      int wanted = plan.getOrDefault(vm, -1);
      if (wanted >= 0 && Room.forNew(tables.hosts.get(wanted), vm)) {
        return Optional.of(tables.hosts.get(wanted));
      }
      var first = tables.hosts.stream().filter(host -> Room.forNew(host, vm)).findFirst();
      if (first.isEmpty() || tries == TRIES || (tries > 0 && wanted < 0)) {
        attachment.episode.results().refusals += first.isEmpty() ? 0 : 1;
        return first;
      }
      tables.refused = wanted >= 0 ? vm : null;
      decide(false);
    }
  }

  private boolean isBusy() {
    return tables != null
        && tables.hosts.stream()
            .<Vm>flatMap(host -> host.getVmList().stream())
            .anyMatch(vm -> !vm.getCloudletScheduler().isEmpty());
  }

  private void migrate() {
    tables.refused = null;
    decide(true);
  }

  private void decide(boolean atInterval) {
    tables.migrating = atInterval;
    tables.refresh(due);
    if (atInterval) {
      tables.recordInterval();
    }
    attachment.episode.decide(this);
    var rows = form == Actions.Form.NEW_HOSTS ? tables.newRows() : tables.slots.rows;
    for (int slot = 0; slot < numbers.length; slot++) {
      var row = rows.get(slot);
      if (row == null) {
        continue;
      }
      int wanted = matrix ? best(slot, row) : numbers[slot];
      if (row.host < 0) {
        plan.put(row.vm, wanted);
      } else if (wanted >= 0 && wanted != row.host && wanted != row.target) {
        move(row, wanted);
      }
    }
  }

  /** Its highest-scored host among those with room, or -1. Ties go to staying. */
  private int best(int slot, PlacementTables.Row row) {
    int hosts = tables.hosts.size();
    int best = row.host;
    float bestScore = best < 0 ? Float.NEGATIVE_INFINITY : scores[slot * hosts + best];
    for (int host = 0; host < hosts; host++) {
      if (scores[slot * hosts + host] > bestScore && tables.allows(row, host)) {
        best = host;
        bestScore = scores[slot * hosts + host];
      }
    }
    return best;
  }

  private void move(PlacementTables.Row row, int wanted) {
    if (row.vm.isCreated() && tables.allows(row, wanted)) {
      var target = tables.hosts.get(wanted).setActive(true); // a stock VM would run on it while off
      row.vm.getHost().getDatacenter().requestVmMigration(row.vm, target);
    } else {
      attachment.episode.results().refusals++;
    }
  }
}
