"""The agent's end of the gRPC stream, and the JVM at its other end."""
