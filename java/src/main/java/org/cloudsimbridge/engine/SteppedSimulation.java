package org.cloudsimbridge.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import org.cloudsimplus.core.CloudSimPlus;
import org.cloudsimplus.core.SimEntity;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.core.events.SimEvent;
import org.cloudsimplus.listeners.EventListener;

/** A simulation that its caller advances to exact times. */
public final class SteppedSimulation extends CloudSimPlus {
  private final List<EventListener<SimEvent>> eventListeners = new ArrayList<>();

  /** Mends {@code runFor}, which stops after one batch of events or ends the simulation. */
  public void advanceTo(double timeS) {
    advanceTo(timeS, () -> false);
  }

  /** As {@link #advanceTo}, but it stops after the first instant at which that is wanted. */
  public void advanceTo(double timeS, BooleanSupplier stop) {
    while (processEvents(timeS)) {
      if (stop.getAsBoolean()) {
        timeS = clock();
      }
    }
    setClock(timeS);
  }

  /** Schedules an entity's own event so that rounding never puts it after {@code timeS}. */
  public void scheduleAt(SimEntity entity, double timeS, int tag, Object data) {
    double delayS = Math.max(0, timeS - clock());
    while (delayS > 0 && clock() + delayS > timeS) {
      delayS = Math.nextDown(delayS);
    }
    send(entity, entity, delayS, tag, data);
  }

  /** Delivers at once: the deferred queue is scanned with a stream, per entity and per event. */
  @Override
  protected void processEvent(SimEvent event) {
    setClock(event.getTime());
    event.getDestination().processEvent(event);
    for (var listener : eventListeners) {
      listener.update(event);
    }
  }

  /** Nothing is deferred, so there is nothing to scan. */
  @Override
  public SimEvent select(SimEntity destination, Predicate<SimEvent> predicate) {
    return SimEvent.NULL;
  }

  /** The stock list is private to the method that we replace. */
  @Override
  public Simulation addOnEventProcessingListener(EventListener<SimEvent> listener) {
    eventListeners.add(listener);
    return this;
  }

  @Override
  public boolean removeOnEventProcessingListener(EventListener<SimEvent> listener) {
    return eventListeners.remove(listener);
  }

  /** The stock text is formatted for log lines even when logs are off. */
  @Override
  public String clockStr() {
    return Long.toString((long) clock());
  }
}
