package org.cloudsimbridge.model;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.cloudsimbridge.v1.ModelScenario;
import org.cloudsimbridge.v1.Setup;

/** What the agent asks of a model. */
record Request(ModelScenario scenario, Setup setup) {
  static final String NO_DECISION = "model";
  static final String PLACEMENT = "placement";
  static final String DISPATCH = "dispatch";
  static final String BATCH = "batch";

  /** The one that it names, or else the one that its tensors belong to. */
  String decision(Set<String> questions) {
    var named = setup.getDecision().isEmpty() ? scenario.getDecision() : setup.getDecision();
    if (!named.isEmpty()) {
      return named;
    }
    var words = new HashSet<>(setup.getObserveList());
    words.add(setup.getAction());
    if (!Collections.disjoint(words, List.of("hosts", "history", "matrix", "new_vms"))) {
      return PLACEMENT;
    }
    if (!Collections.disjoint(words, List.of("tasks", "run_s", "schedule"))) {
      return BATCH;
    }
    boolean dispatches = !Collections.disjoint(words, List.of("job", "vms", "vm"));
    return !dispatches && questions.size() == 1 ? questions.iterator().next() : DISPATCH;
  }

  /** The first of the agent's needs that is not among these, or null. */
  String unmetNeed(Set<String> offered) {
    return setup.getNeedsList().stream()
        .filter(need -> !offered.contains(need))
        .findFirst()
        .orElse(null);
  }
}
