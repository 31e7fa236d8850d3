package org.cloudsimbridge.session;

import io.grpc.ChannelCredentials;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import org.cloudsimbridge.v1.AgentGrpc;

/** A channel to an agent server, with the token that it asks for, or an empty one. */
public record Connection(ManagedChannel channel, String token) {
  /** Large enough that a batch of states never waits for a window update. */
  private static final int WINDOW_BYTES = 1 << 26;

  public static Connection open(String host, int port, String token) {
    return open(host, port, token, InsecureChannelCredentials.create());
  }

  static Connection open(String host, int port, String token, ChannelCredentials credentials) {
    var channel =
        NettyChannelBuilder.forAddress(host, port, credentials)
            // Steps run on the network thread, which saves two thread switches a step.
            .directExecutor()
            .disableRetry()
            .proxyDetector(address -> null)
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .build();
    return new Connection(channel, token);
  }

  public AgentGrpc.AgentStub stub() {
    var headers = new Metadata();
    headers.put(
        Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER), "Bearer " + token);
    return AgentGrpc.newStub(channel)
        .withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
  }
}
