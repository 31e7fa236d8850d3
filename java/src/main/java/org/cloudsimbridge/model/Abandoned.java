package org.cloudsimbridge.model;

import java.io.Serial;

/** Unwinds a model whose episode is over. As an Error, it passes the model's own handlers. */
final class Abandoned extends Error {
  @Serial private static final long serialVersionUID = 1;

  Abandoned() {
    super("cloudsim-bridge has ended this run", null, false, false);
  }
}
