package org.cloudsimbridge.model;

import java.util.concurrent.TimeUnit;
import org.cloudsimbridge.session.Session;

/** Tells the agent why a JVM is shutting down in the middle of an episode. */
final class Exits {
  private static final int PATIENCE_S = 2;

  private Exits() {}

  static void report(Iterable<ModelEpisode> episodes, Session session) {
    Runnable hook =
        () -> {
          var cause = Blame.ofExit();
          episodes.forEach(episode -> episode.end(cause));
          session.ending().copy().completeOnTimeout(null, PATIENCE_S, TimeUnit.SECONDS).join();
        };
    Runtime.getRuntime().addShutdownHook(new Thread(hook));
  }
}
