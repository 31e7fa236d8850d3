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
 * Finds a {@code cloudsim-bridge serve}, by the same variables as it reads: CLOUDSIM_BRIDGE_HOST,
 * _PORT, _TOKEN and _TLS_CERT.
 */
public final class Server {
  private static final int RETRY_MS = 20;
  private static final int RETRIES_PER_NOTICE = 1500;

  private Server() {}

  /**
   * Waits for as long as it takes to start.
   *
   * @throws IllegalArgumentException if the variables are not usable
   */
  public static Connection await() {
    try {
      return connect();
    } catch (IOException | IllegalArgumentException problem) {
      throw new IllegalArgumentException(
          "the CLOUDSIM_BRIDGE_ variables are not usable: " + problem.getMessage());
    } catch (InterruptedException interruption) {
      Thread.currentThread().interrupt();
      throw new IllegalArgumentException("the wait for the server was interrupted");
    }
  }

  private static Connection connect() throws IOException, InterruptedException {
    var host = setting("HOST", "127.0.0.1");
    int port = Integer.parseInt(setting("PORT", "" + Protocol.PROTOCOL_DEFAULT_PORT_VALUE));
    var channel = Connection.open(host, port, "", credentials()).channel();
    for (int tries = 0; channel.getState(true) != ConnectivityState.READY; tries++) {
      if (tries % RETRIES_PER_NOTICE == 100) {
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
