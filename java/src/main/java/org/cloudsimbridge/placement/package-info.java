/** VM placement with live migration, energy and SLA. */
package org.cloudsimbridge.placement;
