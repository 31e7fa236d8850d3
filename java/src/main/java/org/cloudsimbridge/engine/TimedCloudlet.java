package org.cloudsimbridge.engine;

/** A cloudlet whose time on its VM is known. */
public class TimedCloudlet extends ExactCloudlet {
  public final double executionS;

  public TimedCloudlet(long id, double lengthMi, QueueingVm vm, double executionS) {
    super(id, lengthMi, vm);
    this.executionS = executionS;
  }

  @Override
  protected final double doneShare() {
    return getTotalExecutionTime() / executionS;
  }
}
