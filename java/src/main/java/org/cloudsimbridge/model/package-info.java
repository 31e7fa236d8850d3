/** Runs a user's own CloudSim Plus model, whose physics it observes and does not change. */
package org.cloudsimbridge.model;
