package org.cloudsimbridge.env;

import java.util.List;
import org.cloudsimbridge.v1.TensorSpec;

/** A scenario from which episodes start. Episodes on different threads share it. */
public interface Environment<E extends Episode> {
  /**
   * Rises whenever the same scenario, workload and actions would give another reward or metric.
   * Runs of different versions are never compared.
   */
  int modelVersion();

  /** Every tensor that an agent can ask for. */
  List<Observable<E>> observables();

  /** Every form that an action can take, the usual one first. */
  List<TensorSpec> actions();

  /** Whether the clock cuts episodes off, as opposed to their reaching a final state. */
  boolean timeLimited();

  /** Builds an episode, up to its first decision. */
  E start(Start start);

  /** Called as its session ends. */
  default void close() {}
}
