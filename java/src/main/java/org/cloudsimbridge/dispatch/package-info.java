/** Single-job dispatch to FCFS queues. */
package org.cloudsimbridge.dispatch;
