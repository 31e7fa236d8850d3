package org.cloudsimbridge.engine;

import java.io.Serial;
import java.util.ArrayDeque;
import java.util.List;
import java.util.stream.Stream;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.cloudlets.CloudletExecution;
import org.cloudsimplus.schedulers.MipsShare;
import org.cloudsimplus.schedulers.cloudlet.CloudletSchedulerSpaceShared;

/**
 * Runs one {@link ExactCloudlet} at a time. Each ends by an event at its exact finish time, where
 * the stock scheduler polls and starts the next one an update late. Finished ones are not kept.
 */
public final class FcfsScheduler extends CloudletSchedulerSpaceShared {
  @Serial private static final long serialVersionUID = 1;

  /** The stock waiting list is scanned and shifted at every update. */
  private final transient ArrayDeque<CloudletExecution> queue = new ArrayDeque<>(0);

  private transient CloudletExecution running;

  /** Ends the running cloudlet now, and returns the one that starts, or null. */
  public Cloudlet finishRunning() {
    running.setStatus(Cloudlet.Status.SUCCESS);
    removeCloudletFromExecList(running);
    running = null;
    if (queue.isEmpty()) {
      return null;
    }
    addCloudletToExecList(queue.poll());
    return running.getCloudlet();
  }

  /** Progress follows from the clock, so an update only tells the listeners. */
  @Override
  public double updateProcessing(double timeS, MipsShare mips) {
    setPreviousTime(timeS);
    if (running != null) {
      running.setLastProcessingTime(timeS);
    }
    return Double.MAX_VALUE;
  }

  @Override
  protected void addCloudletToExecList(CloudletExecution execution) {
    super.addCloudletToExecList(execution);
    running = execution;
  }

  @Override
  protected void addCloudletToWaitingList(CloudletExecution execution) {
    execution.setStatus(Cloudlet.Status.QUEUED);
    queue.add(execution);
  }

  @Override
  public List<CloudletExecution> getCloudletWaitingList() {
    return List.copyOf(queue);
  }

  @Override
  public List<Cloudlet> getCloudletList() {
    return Stream.concat(Stream.ofNullable(running), queue.stream())
        .map(CloudletExecution::getCloudlet)
        .toList();
  }
}
