package org.cloudsimbridge.session;

import io.grpc.ChannelCredentials;
import io.grpc.ConnectivityState;
import io.grpc.InsecureChannelCredentials;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.cloudsimbridge.v1.Protocol;

/**
 * Runs one session for a {@code cloudsim-bridge serve}. It takes no arguments, and reads the same
 * variables as the server: CLOUDSIM_BRIDGE_HOST, _PORT, _TOKEN and _TLS_CERT.
 */
public final class Main {
  private static final int RETRY_MS = 200;
  private static final int RETRIES_PER_NOTICE = 150;

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    String failure;
    try {
      failure = Session.start(connect()).await();
    } catch (IOException | IllegalArgumentException problem) {
      failure = "the CLOUDSIM_BRIDGE_ variables are not usable: " + problem.getMessage();
    }
    if (failure != null) {
      System.err.println("error: " + failure);
      System.exit(1);
    }
    System.out.println("The run is done. The server has its results.");
  }

  private static Connection connect() throws IOException, InterruptedException {
    var host = setting("HOST", "127.0.0.1");
    int port = Integer.parseInt(setting("PORT", "" + Protocol.PROTOCOL_DEFAULT_PORT_VALUE));
    var channel = Connection.open(host, port, "", credentials()).channel();
    for (int tries = 0; channel.getState(true) != ConnectivityState.READY; tries++) {
      if (tries % RETRIES_PER_NOTICE == 10) {
        System.out.printf("Waiting for `cloudsim-bridge serve` at %s:%d%n", host, port);
      }
      Thread.sleep(RETRY_MS);
      channel.resetConnectBackoff();
    }
    return new Connection(channel, token(host, port));
  }

  /** A server writes its token's file before it answers, so this is read once it has. */
  private static String token(String host, int port) throws IOException {
    var given = setting("TOKEN", "");
    if (!given.isEmpty() || !InetAddress.getByName(host).isLoopbackAddress()) {
      return given;
    }
    // Python's idea of the home folder, which follows the variable where Java's does not.
    var variable = File.separatorChar == '/' ? "HOME" : "USERPROFILE";
    var home = System.getenv().getOrDefault(variable, System.getProperty("user.home"));
    var file = Path.of(home, ".cloudsim-bridge", port + ".token");
    return Files.isReadable(file) ? Files.readString(file) : "";
  }

  private static ChannelCredentials credentials() throws IOException {
    var certificate = setting("TLS_CERT", "");
    return certificate.isEmpty()
        ? InsecureChannelCredentials.create()
        : TlsChannelCredentials.newBuilder().trustManager(new File(certificate)).build();
  }

  private static String setting(String name, String fallback) {
    return System.getenv().getOrDefault("CLOUDSIM_BRIDGE_" + name, fallback);
  }
}
