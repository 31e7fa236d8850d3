package org.cloudsimbridge.model;

import com.google.protobuf.Message;
import java.nio.ByteBuffer;
import java.util.List;
import org.cloudsimbridge.v1.TensorSpec;
import org.cloudsimplus.core.SimEntity;
import org.cloudsimplus.core.events.SimEvent;

/** One kind of decision in one simulation, as the agent sees and takes it. */
interface Decider {
  /** Called for each broker and datacenter of the simulation, before it decides anything. */
  default void takeOver(SimEntity entity) {}

  /** Called for each event, before its destination gets it. */
  default void observe(SimEvent event) {}

  /** Called once, at the first decision. */
  List<Tensor> tensors();

  List<TensorSpec> actions();

  /** The model as a scenario of the built-in environment that has this decision, or null. */
  default Message scenario() {
    return null;
  }

  /**
   * Reads the agent's action, for the model's thread to carry out.
   *
   * @throws IllegalArgumentException if the action is not valid
   */
  void accept(ByteBuffer action);

  String whyNeverAsked();
}
