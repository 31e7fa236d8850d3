package org.cloudsimbridge.session;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Properties;

/** What this simulator is made of, as its builds recorded it. */
final class Versions {
  private Versions() {}

  static Map<String, String> all() {
    return Map.of(
        "java", Runtime.version().toString(),
        "simulator", read("/org/cloudsimbridge/session/sources.properties", "checksum"),
        "cloudsim_plus",
            read("/META-INF/maven/org.cloudsimplus/cloudsimplus/pom.properties", "version"));
  }

  private static String read(String resource, String key) {
    var properties = new Properties();
    try (var file = Versions.class.getResourceAsStream(resource)) {
      if (file != null) {
        properties.load(file);
      }
    } catch (IOException problem) {
      throw new UncheckedIOException(problem);
    }
    return properties.getProperty(key, "unknown");
  }
}
