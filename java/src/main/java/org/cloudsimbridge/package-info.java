/** What a CloudSim Plus model calls to be scheduled by an agent in Python. */
package org.cloudsimbridge;
