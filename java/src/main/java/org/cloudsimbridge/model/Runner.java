package org.cloudsimbridge.model;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.cloudsimbridge.session.Environments;

/**
 * The JVM in which {@code cloudsim-bridge} runs a model, once for each episode. Its arguments are
 * the main class, the model's class path, the jars that episodes share, whether to note the files
 * that the model reads, and then the model's own.
 */
public final class Runner implements ModelProvider.Program {
  private final String mainClass;
  private final URL[] classPath;
  private final URLClassLoader shared;
  private final boolean notesReads;
  private final String[] arguments;
  private final Set<ModelEpisode> running = ConcurrentHashMap.newKeySet();

  private Runner(String[] args) {
    mainClass = args[0];
    classPath = Environments.urls(args[1]);
    shared = new URLClassLoader(Environments.urls(args[2]), ClassLoader.getPlatformClassLoader());
    notesReads = Boolean.parseBoolean(args[3]);
    arguments = Arrays.copyOfRange(args, 4, args.length);
  }

  public static void main(String[] args) throws IOException {
    var parent = System.in;
    System.setIn(InputStream.nullInputStream());
    var watcher = new Thread(() -> haltAtEndOf(parent), "parent");
    watcher.setDaemon(true);
    watcher.start();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, problem) -> {
          problem.printStackTrace();
          if (thread.getContextClassLoader() instanceof FreshLoader loader) {
            loader.episode.end(Blame.of(problem));
          }
        });
    var runner = new Runner(args);
    var session = ModelProvider.serve(runner);
    Exits.report(runner.running, session);
    session.ending().join();
    Runtime.getRuntime().halt(0);
  }

  @Override
  public void launch(ModelEpisode episode) {
    running.add(episode);
    var loader = new FreshLoader(classPath, shared, episode);
    var thread = new Thread(() -> play(episode, loader), "model");
    thread.setContextClassLoader(loader);
    thread.setDaemon(false);
    thread.start();
  }

  private void play(ModelEpisode episode, FreshLoader loader) {
    try (loader) {
      var reads = notesReads ? watchReads() : null;
      var main = mainMethod(episode, loader);
      main.setAccessible(true);
      main.invoke(null, (Object) arguments.clone());
      awaitThreadsOf(loader);
      episode.complete(reads != null ? reads.finish() : Map.of("unseen", "was not watched"));
    } catch (Exception | Error problem) {
      episode.end(Blame.of(problem));
      if (!(problem instanceof Abandoned || problem.getCause() instanceof Abandoned)) {
        problem.printStackTrace();
      }
    } finally {
      running.remove(episode);
    }
  }

  private Method mainMethod(ModelEpisode episode, ClassLoader loader) {
    try {
      var main = Class.forName(mainClass, false, loader).getMethod("main", String[].class);
      if (Modifier.isStatic(main.getModifiers())) {
        return main;
      }
    } catch (ClassNotFoundException absent) {
      throw episode.refuse("there is no class %s on the model's class path".formatted(mainClass));
    } catch (NoSuchMethodException absent) {
      // As below.
    }
    throw episode.refuse("%s has no public static void main(String[])".formatted(mainClass));
  }

  /** Null in a Java that has no flight recorder. */
  private static FileReads watchReads() {
    try {
      return new FileReads();
    } catch (LinkageError | IllegalStateException absent) {
      return null;
    }
  }

  /** As a JVM waits for the threads that are no daemons. A thread inherits its maker's loader. */
  private static void awaitThreadsOf(ClassLoader loader) throws InterruptedException {
    for (boolean waited = true; waited; ) {
      waited = false;
      for (var thread : Thread.getAllStackTraces().keySet()) {
        if (thread.getContextClassLoader() == loader
            && !thread.isDaemon()
            && thread != Thread.currentThread()) {
          thread.join();
          waited = true;
        }
      }
    }
  }

  /** The pipe closes when the process that started this one has gone, however it went. */
  private static void haltAtEndOf(InputStream parent) {
    try {
      parent.transferTo(OutputStream.nullOutputStream());
    } catch (IOException closed) {
      // As at its end.
    }
    Runtime.getRuntime().halt(1);
  }
}
