package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Observable;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.env.Start;
import org.cloudsimbridge.v1.DType;
import org.cloudsimbridge.v1.TensorSpec;

/** A model, whose tensors are known only once it has run up to its first decision. */
final class ModelEnvironment implements Environment<ModelEpisode> {
  private static final TensorSpec NO_ACTION =
      Specs.of("none", DType.DTYPE_INT32).setChoices(1).build();

  private final ModelProvider.Program program;
  private final Request request;
  private final List<TensorSpec> tensors;
  private final List<TensorSpec> actions;

  /** The run that showed the tensors. An episode of its seed goes on from it. */
  private ModelEpisode first;

  ModelEnvironment(ModelProvider.Program program, Request request) {
    this.program = program;
    this.request = request;
    first = launch(request.scenario().getSeed());
    tensors = first.specs();
    actions = first.decider() == null ? List.of(NO_ACTION) : first.decider().actions();
  }

  @Override
  public int modelVersion() {
    return 1;
  }

  @Override
  public List<Observable<ModelEpisode>> observables() {
    var all = new ArrayList<Observable<ModelEpisode>>();
    for (var spec : tensors) {
      int index = all.size();
      all.add(new Observable<>(spec, (episode, out) -> episode.write(index, out)));
    }
    return all;
  }

  @Override
  public List<TensorSpec> actions() {
    return actions;
  }

  @Override
  public boolean timeLimited() {
    return false;
  }

  @Override
  public ModelEpisode start(Start start) {
    var episode =
        Optional.ofNullable(takeFirst(start.seed())).orElseGet(() -> launch(start.seed()));
    if (!episode.specs().equals(tensors)) {
      episode.close();
      throw new IllegalArgumentException(
          "with seed %d the model has other hosts, VMs or columns than with seed %d; keep those the same, or set scenario.vms"
              .formatted(start.seed(), request.scenario().getSeed()));
    }
    episode.logTo(start.logs());
    return episode;
  }

  @Override
  public synchronized void close() {
    if (first != null) {
      first.close();
    }
    first = null;
  }

  private synchronized ModelEpisode takeFirst(long seed) {
    var taken = first != null && first.seed() == seed ? first : null;
    if (taken == null) {
      close();
    }
    first = null;
    return taken;
  }

  private ModelEpisode launch(long seed) {
    var episode = new ModelEpisode(request, seed);
    program.launch(episode);
    episode.awaitTurn();
    return episode;
  }
}
