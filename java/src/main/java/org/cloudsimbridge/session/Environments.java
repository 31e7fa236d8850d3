package org.cloudsimbridge.session;

import com.google.protobuf.InvalidProtocolBufferException;
import org.cloudsimbridge.dispatch.Dispatch;
import org.cloudsimbridge.env.Environment;
import org.cloudsimbridge.env.Tensors;
import org.cloudsimbridge.placement.Placement;
import org.cloudsimbridge.v1.DispatchScenario;
import org.cloudsimbridge.v1.PlacementScenario;
import org.cloudsimbridge.v1.Setup;

/** Chooses the environment by the type of its scenario message. */
final class Environments {
  private Environments() {}

  static Environment<?> of(Setup setup) throws InvalidProtocolBufferException {
    var scenario = setup.getScenario();
    if (scenario.is(PlacementScenario.class)) {
      return new Placement(
          scenario.unpack(PlacementScenario.class), new Tensors(setup.getConstantsList()));
    }
    if (scenario.is(DispatchScenario.class)) {
      return new Dispatch(scenario.unpack(DispatchScenario.class));
    }
    throw new IllegalArgumentException("no environment takes a " + scenario.getTypeUrl());
  }
}
