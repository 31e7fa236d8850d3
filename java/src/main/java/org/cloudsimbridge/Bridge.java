package org.cloudsimbridge;

import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import org.cloudsimbridge.model.Attachment;
import org.cloudsimbridge.model.Declarations;
import org.cloudsimbridge.model.ModelEpisode;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/**
 * Opens a CloudSim Plus model to an agent in Python. Call {@link #attach} before the simulation
 * starts; all else is optional, and comes before the start too.
 *
 * <p>A model that {@code cloudsim-bridge} did not start waits for a {@code cloudsim-bridge serve
 * scenario=model} at its first call of this class.
 */
public final class Bridge {
  private final Attachment attachment;
  private final Declarations declared;

  private Bridge(Attachment attachment) {
    this.attachment = attachment;
    declared = attachment.declarations();
  }

  /** The agent takes over its kind of decision. The others stay as the model wrote them. */
  public static Bridge attach(Simulation simulation) {
    return new Bridge(ModelEpisode.current().attach(simulation));
  }

  /** The run's seed. Draw from it alone, and all agents meet the same workload. */
  public static long seed() {
    return ModelEpisode.current().seed();
  }

  /** Adds a column to the observation {@code model}, and to the {@code state}. */
  public Bridge observe(String name, DoubleSupplier value) {
    declared.observe(name, value);
    return this;
  }

  /** Adds a column to the table {@code vms}. */
  public Bridge observeVms(String name, ToDoubleFunction<Vm> value) {
    declared.observeVms(name, value);
    return this;
  }

  /** Adds a column to the table {@code hosts}. */
  public Bridge observeHosts(String name, ToDoubleFunction<Host> value) {
    declared.observeHosts(name, value);
    return this;
  }

  /** Adds a column to the table {@code job}. */
  public Bridge observeCloudlets(String name, ToDoubleFunction<Cloudlet> value) {
    declared.observeCloudlets(name, value);
    return this;
  }

  /** Gives each cloudlet a deadline, in seconds from its arrival. */
  public Bridge deadlines(ToDoubleFunction<Cloudlet> seconds) {
    declared.deadlines(seconds);
    return this;
  }

  /** Adds a metric to the summary. It is read once the model has ended. */
  public Bridge metric(String name, DoubleSupplier value) {
    declared.metric(name, value);
    return this;
  }

  /** Replaces the reward by the total earned so far. Each step gets what that has grown by. */
  public Bridge reward(DoubleSupplier totalSoFar) {
    declared.reward(totalSoFar);
    return this;
  }

  /** A decision of the model's own, for an agent whose {@code environment} is this name. */
  public Question question(String name, int choices) {
    declared.question(name, choices);
    return ownAnswer -> attachment.ask(name, ownAnswer);
  }
}
