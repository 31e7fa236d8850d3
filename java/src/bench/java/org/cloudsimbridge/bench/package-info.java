/** The Java ends of the benchmarks: the alternatives, and our simulator with no bridge. */
package org.cloudsimbridge.bench;
