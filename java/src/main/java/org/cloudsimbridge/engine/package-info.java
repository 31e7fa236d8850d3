/** The mends to CloudSim Plus that every environment needs: exact stepping and exact cloudlets. */
package org.cloudsimbridge.engine;
