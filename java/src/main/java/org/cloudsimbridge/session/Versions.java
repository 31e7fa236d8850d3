package org.cloudsimbridge.session;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;

/** What this simulator is made of, as the build recorded it. */
final class Versions {
  private Versions() {}

  static Map<String, String> all() {
    var built = new Properties();
    try (var file = Versions.class.getResourceAsStream("versions.properties")) {
      built.load(file);
    } catch (IOException problem) {
      throw new UncheckedIOException(problem);
    }
    var versions = new TreeMap<>(Map.of("java", Runtime.version().toString()));
    built.stringPropertyNames().forEach(name -> versions.put(name, built.getProperty(name)));
    return versions;
  }
}
