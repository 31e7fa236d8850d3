package org.cloudsimbridge.env;

/** What an episode starts from. {@code action} names the form that the agent's actions take. */
public record Start(long seed, Tensors workload, String action, Logs logs) {}
