package org.cloudsimbridge.model;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.cloudsimbridge.session.Main;
import org.cloudsimbridge.session.Session;

/** A model that was started from an IDE or a build tool. The rest of its thread is one episode. */
final class StartedByUser {
  private static final CompletableFuture<ModelEpisode> EPISODE = new CompletableFuture<>();
  private static Session session;

  private StartedByUser() {}

  /** The first call waits for the server. */
  static synchronized ModelEpisode episode() {
    if (session == null) {
      connect();
    }
    CompletableFuture.anyOf(EPISODE, session.ending()).join();
    if (!EPISODE.isDone()) {
      throw new Abandoned();
    }
    return EPISODE.join();
  }

  private static void connect() {
    var model = Thread.currentThread();
    var code = callersCode();
    session =
        ModelProvider.serve(
            episode -> {
              if (!EPISODE.complete(episode)) {
                episode.end(
                    "a model that was started by hand plays one episode, with the server's seed");
              }
            });
    var theirs = model.getUncaughtExceptionHandler();
    model.setUncaughtExceptionHandler(
        (thread, problem) -> {
          if (!(problem instanceof Abandoned)) {
            EPISODE.thenAccept(episode -> episode.end(Blame.of(problem)));
            theirs.uncaughtException(thread, problem);
          }
        });
    Exits.report(() -> Stream.ofNullable(EPISODE.getNow(null)).iterator(), session);
    var closer = new Thread(() -> finishAfter(model, code), "cloudsim-bridge");
    closer.setDaemon(false);
    closer.start();
  }

  private static void finishAfter(Thread model, Map<String, String> code) {
    try {
      model.join();
    } catch (InterruptedException interruption) {
      return;
    }
    EPISODE.thenAccept(
        episode -> {
          // A build tool may catch what the model threw before any handler of ours sees it.
          if (episode.isSimulating()) {
            episode.end("the model's thread ended before its simulation did");
          }
          episode.complete(code);
        });
    var failure = session.ending().join();
    Main.report(failure);
    if (failure != null) {
      System.exit(1);
    }
  }

  /** The checksum of the jar or the folder of classes that called the bridge. */
  private static Map<String, String> callersCode() {
    var caller =
        StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE)
            .walk(
                frames ->
                    frames
                        .map(StackWalker.StackFrame::getDeclaringClass)
                        .dropWhile(each -> !each.getName().equals("org.cloudsimbridge.Bridge"))
                        .skip(1)
                        .findFirst()
                        .orElseThrow());
    try {
      var place = Path.of(caller.getProtectionDomain().getCodeSource().getLocation().toURI());
      return Map.of("main class", caller.getName(), "classes", Checksums.of(place));
    } catch (IOException | URISyntaxException | RuntimeException unknown) {
      return Map.of("main class", caller.getName());
    }
  }
}
