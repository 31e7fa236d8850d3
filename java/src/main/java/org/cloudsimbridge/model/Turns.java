package org.cloudsimbridge.model;

import java.util.concurrent.Semaphore;

/** Lets one side wait for its turn. The model has a thread of its own, and the session another. */
final class Turns {
  private final Semaphore granted = new Semaphore(0);
  private final long spinNs;

  /** Waking a thread that sleeps takes a third of a round trip, so it first looks for a while. */
  Turns(long spinNs) {
    this.spinNs = spinNs;
  }

  void grant() {
    granted.release();
  }

  void await() {
    for (long endNs = System.nanoTime() + spinNs; System.nanoTime() - endNs < 0; Thread.yield()) {
      if (granted.tryAcquire()) {
        return;
      }
    }
    granted.acquireUninterruptibly();
  }
}
