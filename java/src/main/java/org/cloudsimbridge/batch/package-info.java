/** Batches and workflows: the makespan problem. */
package org.cloudsimbridge.batch;
