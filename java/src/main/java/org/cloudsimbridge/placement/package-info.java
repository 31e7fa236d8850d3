/**
 * VM placement with live migration, energy and SLA. Subclasses of CloudSim Plus are public, so that
 * py4j can reach their inherited methods.
 */
package org.cloudsimbridge.placement;
