package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.cloudsimplus.brokers.DatacenterBroker;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.CloudSimTag;
import org.cloudsimplus.core.SimEntity;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.vms.Vm;

/**
 * Takes over the mapping of each cloudlet that the model has not bound, and keeps the VMs' rows.
 */
abstract class Mapper implements Decider {
  final Attachment attachment;
  Slots<BookedVm> slots;

  /** [slots]: whether each can take the cloudlet that is being mapped. */
  boolean[] open;

  /** Those that came before the first decision, with their arrivals. */
  private final List<Map.Entry<Cloudlet, Double>> boundEarly = new ArrayList<>();

  Mapper(Attachment attachment) {
    this.attachment = attachment;
  }

  /** One of the open rows. */
  abstract int choose(Cloudlet cloudlet, double dueS);

  @Override
  public void takeOver(SimEntity entity) {
    if (entity instanceof DatacenterBroker broker) {
      broker.setVmMapper(this::map);
    }
  }

  @Override
  public void observe(SimEvent event) {
    if (slots != null
        && event.getTag() == CloudSimTag.CLOUDLET_RETURN
        && event.getData() instanceof Cloudlet done) {
      var row = slots.get(done.getVm());
      if (row != null) {
        row.finished(event.getTime());
      }
    }
  }

  @Override
  public String whyNeverAsked() {
    return "no cloudlet of the model was free to be mapped; each was bound to a VM, or no VM could run it";
  }

  private Vm map(Cloudlet cloudlet) {
    double dueS = attachment.simulation.clock() + cloudlet.getSubmissionDelay();
    if (cloudlet.isBoundToVm()) {
      bookBound(cloudlet, dueS);
      return cloudlet.getVm();
    }
    if (!listVms(cloudlet)) {
      return Vm.NULL; // the broker tries again later
    }
    var row = slots.rows.get(choose(cloudlet, dueS));
    row.book(cloudlet, dueS);
    return row.vm;
  }

  private void bookBound(Cloudlet cloudlet, double dueS) {
    if (!cloudlet.getVm().isCreated()) {
      return;
    }
    if (slots == null) {
      boundEarly.add(Map.entry(cloudlet, dueS));
    } else {
      slots.getOrAdd(cloudlet.getVm(), BookedVm::new).book(cloudlet, dueS);
    }
  }

  /** Brings the rows up to date, and says whether any can take the cloudlet. */
  private boolean listVms(Cloudlet cloudlet) {
    if (slots == null && cloudlet.getBroker().getVmExecList().isEmpty()) {
      return false;
    }
    if (slots == null) {
      slots = new Slots<>(attachment, attachment.vmCount());
      open = new boolean[slots.rows.size()];
    }
    for (var row : slots.rows) {
      if (row != null && !BookedVm.isUp(row.vm)) {
        slots.remove(row.vm);
      }
    }
    for (var broker : attachment.brokers) {
      for (Vm vm : broker.getVmExecList()) {
        if (slots.get(vm) == null && BookedVm.isUp(vm)) {
          slots.getOrAdd(vm, BookedVm::new);
        }
      }
    }
    if (!boundEarly.isEmpty()) {
      boundEarly.stream()
          .filter(each -> !each.getKey().isFinished())
          .forEach(each -> bookBound(each.getKey(), each.getValue()));
      boundEarly.clear();
    }
    boolean any = false;
    for (int slot = 0; slot < open.length; slot++) {
      var row = slots.rows.get(slot);
      open[slot] = row != null && row.canRun(cloudlet);
      any |= open[slot];
    }
    return any;
  }
}
