package org.cloudsimbridge.engine;

import java.util.ArrayList;
import java.util.List;
import org.cloudsimplus.resources.Pe;
import org.cloudsimplus.resources.PeSimple;

/** Builds a host's processing elements. */
public final class Cores {
  private Cores() {}

  public static List<Pe> of(int count, double mips) {
    var cores = new ArrayList<Pe>(count);
    for (int i = 0; i < count; i++) {
      cores.add(new PeSimple(mips));
    }
    return cores;
  }
}
