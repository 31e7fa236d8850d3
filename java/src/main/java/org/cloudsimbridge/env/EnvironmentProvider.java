package org.cloudsimbridge.env;

import com.google.protobuf.Message;
import org.cloudsimbridge.v1.Setup;

/**
 * The door to an environment, found by {@link java.util.ServiceLoader}.
 *
 * @param <S> its scenario message
 */
public interface EnvironmentProvider<S extends Message> {
  /** The name of its descriptor in Python. */
  String name();

  Class<S> scenarioType();

  /**
   * Opens it for one session.
   *
   * @throws IllegalArgumentException with a message for the user, if the scenario is not valid
   */
  Environment<?> open(S scenario, Setup setup);
}
