package org.cloudsimbridge.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

final class SteppedSimulationTest {
  private static final int TAG = 1000;

  private final SteppedSimulation simulation = new SteppedSimulation();
  private final PassiveBroker broker = new PassiveBroker(simulation);
  private final List<Double> seenS = new ArrayList<>();

  SteppedSimulationTest() {
    simulation.addOnEventProcessingListener(
        event -> {
          if (event.getTag() == TAG) {
            seenS.add(event.getTime());
          }
        });
    simulation.startSync();
  }

  @Test
  void stopsAtTheTargetAndLivesOnWhenIdle() {
    for (double timeS : List.of(10.0, 300.0, 300.5, 2000.0)) {
      simulation.scheduleAt(broker, timeS, TAG, null);
    }
    simulation.advanceTo(300);
    assertEquals(300, simulation.clock());
    assertEquals(List.of(10.0, 300.0), seenS);
    simulation.advanceTo(5000);
    simulation.scheduleAt(broker, 5001, TAG, null);
    simulation.advanceTo(6000);
    assertEquals(List.of(10.0, 300.0, 300.5, 2000.0, 5001.0), seenS);
  }

  @Test
  void roundingNeverPutsAnEventAfterItsTime() {
    var random = new Random(1);
    for (int round = 1; round <= 10_000; round++) {
      double targetS = simulation.clock() * (1 + random.nextDouble() / 100) + random.nextDouble();
      simulation.scheduleAt(broker, targetS, TAG, null);
      simulation.advanceTo(targetS);
      assertEquals(round, seenS.size());
      assertEquals(targetS, seenS.get(round - 1), 2 * Math.ulp(targetS));
    }
  }
}
