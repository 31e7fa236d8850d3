/** What an environment offers to the transport: tensors, episodes and logs. */
package org.cloudsimbridge.env;
