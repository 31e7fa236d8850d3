package org.cloudsimbridge.model;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Notes the files that a model reads, with the JDK's flight recorder. */
final class FileReads {
  private static final String READ = "jdk.FileRead";
  private static final String WRITE = "jdk.FileWrite";
  private static final String PROCESS = "jdk.ProcessStart";
  private static final String NETWORK = "jdk.SocketRead";

  private static final List<Path> SYSTEM =
      Stream.of(System.getProperty("java.home"), "/dev", "/etc", "/proc", "/sys", "/usr/share")
          .map(Path::of)
          .toList();

  private final Recording recording = new Recording();

  FileReads() {
    for (var event : List.of(READ, WRITE, PROCESS, NETWORK)) {
      recording.enable(event).withoutStackTrace().withoutThreshold().with("throttle", "off");
    }
    recording.start();
  }

  /** Stops, and gives the checksum of each file that was read and not written. */
  Map<String, String> finish() throws IOException {
    var dump = Files.createTempFile("reads", ".jfr");
    var found = new TreeMap<String, String>();
    var paths = Map.of(READ, new HashSet<String>(), WRITE, new HashSet<String>());
    try (recording) {
      recording.stop();
      recording.dump(dump);
      try (var events = new RecordingFile(dump)) {
        while (events.hasMoreEvents()) {
          var event = events.readEvent();
          var kind = event.getEventType().getName();
          if (paths.containsKey(kind)) {
            paths.get(kind).add(event.getString("path"));
          } else if (kind.equals(PROCESS)
              || kind.equals(NETWORK) && !event.getThread().getJavaName().startsWith("grpc")) {
            found.put("unseen", kind.equals(PROCESS) ? "starts a process" : "uses the network");
          }
        }
      }
    } finally {
      Files.deleteIfExists(dump);
    }
    paths.get(READ).removeAll(paths.get(WRITE));
    for (var name : paths.get(READ)) {
      var file = name == null ? null : Path.of(name).toAbsolutePath().normalize();
      if (file != null && Files.isRegularFile(file) && isData(file)) {
        found.put(file.toString(), Checksums.of(file));
      }
    }
    return found;
  }

  /** The run has the checksums of the code already. */
  private static boolean isData(Path file) {
    return !file.toString().matches(".*\\.(class|jar)")
        && SYSTEM.stream().noneMatch(file::startsWith);
  }
}
