package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.cloudsimplus.vms.Vm;

/** Gives each VM a row of a table, which it keeps for as long as it is there. */
final class Slots<T> {
  final List<T> rows;

  private final Attachment attachment;
  private final Map<Vm, Integer> numbers = new IdentityHashMap<>();
  private int firstFree;

  /** {@code usual} is the number of rows where the scenario sets none. */
  Slots(Attachment attachment, int usual) {
    this.attachment = attachment;
    int stated = attachment.episode.request.scenario().getVms();
    rows = new ArrayList<>(Collections.nCopies(stated > 0 ? stated : usual, null));
  }

  T get(Vm vm) {
    var number = numbers.get(vm);
    return number == null ? null : rows.get(number);
  }

  T getOrAdd(Vm vm, Function<Vm, T> make) {
    var row = get(vm);
    if (row != null) {
      return row;
    }
    while (firstFree < rows.size() && rows.get(firstFree) != null) {
      firstFree++;
    }
    if (firstFree == rows.size()) {
      throw attachment.episode.refuse(
          "the model has more than %d VMs at once; set scenario.vms to the most that it has"
              .formatted(rows.size()));
    }
    numbers.put(vm, firstFree);
    rows.set(firstFree, make.apply(vm));
    return rows.get(firstFree);
  }

  void remove(Vm vm) {
    int number = numbers.remove(vm);
    rows.set(number, null);
    firstFree = Math.min(firstFree, number);
  }
}
