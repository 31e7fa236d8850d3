/** The gRPC client, which steps a batch of episodes of any environment for an agent. */
package org.cloudsimbridge.session;
