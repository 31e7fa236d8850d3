package org.cloudsimbridge.model;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** SHA-256, as Python takes it of the same files. */
final class Checksums {
  private Checksums() {}

  /** Of a file, or of all the files under a folder. */
  static String of(Path path) throws IOException {
    try (var found = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      var digest = MessageDigest.getInstance("SHA-256");
      for (var file : found.filter(Files::isRegularFile).sorted().toList()) {
        try (var in = new DigestInputStream(Files.newInputStream(file), digest)) {
          in.transferTo(OutputStream.nullOutputStream());
        }
      }
      return HexFormat.of().formatHex(digest.digest());
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }
}
