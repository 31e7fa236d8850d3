package org.cloudsimbridge.dispatch;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.v1.Limit;

/** An episode's workload, read one job at a time. */
final class Jobs {
  record Arrival(int id, double timeS, boolean io, double length, double deadlineS) {}

  private final DoubleBuffer timesS;
  private final ByteBuffer io;
  private final DoubleBuffer lengths;
  private final DoubleBuffer deadlinesS;
  private double lastS;

  Jobs(Tensors workload) {
    Require.count(
        "the number of jobs",
        workload.rows("arrival_s", "io", "length", "deadline_s"),
        Limit.LIMIT_JOBS);
    timesS = workload.doubles("arrival_s");
    io = workload.bools("io");
    lengths = workload.doubles("length");
    deadlinesS = workload.doubles("deadline_s");
  }

  int count() {
    return timesS.limit();
  }

  /** The next job, or null after the last. */
  Arrival next() {
    if (!timesS.hasRemaining()) {
      return null;
    }
    var job =
        new Arrival(
            timesS.position(), timesS.get(), io.get() != 0, lengths.get(), deadlinesS.get());
    Require.atLeast("a job's arrival_s", job.timeS(), lastS);
    Require.positive("a job's length", job.length());
    Require.positive("a job's deadline_s", job.deadlineS());
    lastS = job.timeS();
    return job;
  }
}
