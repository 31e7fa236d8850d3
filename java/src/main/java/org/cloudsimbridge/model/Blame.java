package org.cloudsimbridge.model;

import java.util.Arrays;
import java.util.List;

/** Says in one line where a model's own code went wrong. */
final class Blame {
  private static final List<String> NOT_THE_MODELS =
      List.of("java.", "jdk.", "sun.", "org.cloudsimbridge.Bridge", "org.cloudsimbridge.model.");

  private Blame() {}

  static String of(Throwable thrown) {
    var problem = thrown;
    while (problem.getCause() != null
        && (problem instanceof ReflectiveOperationException
            || problem instanceof ExceptionInInitializerError)) {
      problem = problem.getCause();
    }
    var text =
        problem.getMessage() == null
            ? ""
            : ": " + problem.getMessage().lines().findFirst().orElse("");
    return "the model failed%s: %s%s"
        .formatted(place(problem.getStackTrace()), problem.getClass().getSimpleName(), text);
  }

  /** For a JVM that is shutting down. */
  static String ofExit() {
    for (var frames : Thread.getAllStackTraces().values()) {
      for (var frame : frames) {
        if (frame.getClassName().equals("java.lang.Runtime")
            && frame.getMethodName().equals("exit")) {
          return "the model called System.exit%s; let its main method return"
              .formatted(place(frames));
        }
      }
    }
    return "the model's JVM was stopped";
  }

  private static String place(StackTraceElement[] frames) {
    return Arrays.stream(frames)
        .filter(Blame::isModels)
        .findFirst()
        .map(frame -> " at %s, line %d".formatted(frame.getFileName(), frame.getLineNumber()))
        .orElse("");
  }

  private static boolean isModels(StackTraceElement frame) {
    var name = frame.getClassName();
    if (FreshLoader.NAME.equals(frame.getClassLoaderName())) {
      return true;
    }
    return !name.startsWith("org.cloudsimplus.")
        && NOT_THE_MODELS.stream().noneMatch(name::startsWith);
  }
}
