package org.cloudsimbridge;

/** A decision that a model puts to the agent. */
@FunctionalInterface
public interface Question {
  /**
   * Waits for the agent's answer, from 0 up to the number of choices less one.
   *
   * @param ownAnswer what the model does as written, which stands under any other agent
   */
  int ask(int ownAnswer);
}
