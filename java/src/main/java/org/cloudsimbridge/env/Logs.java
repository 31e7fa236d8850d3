package org.cloudsimbridge.env;

import java.util.ArrayList;
import java.util.List;

/** The CSV logs of one episode. They travel to the agent's side, which owns the run's folder. */
public final class Logs {
  private final List<String> wanted;
  private final List<CsvLog> open = new ArrayList<>();

  public Logs(List<String> wanted) {
    this.wanted = wanted;
  }

  /** The log with this name, or null where the agent did not ask for it. */
  public CsvLog open(String name, String header) {
    if (!wanted.contains(name)) {
      return null;
    }
    var log = new CsvLog(name, header);
    open.add(log);
    return log;
  }

  /** Refuses any wanted log that the episode did not open. */
  public void requireAllOpen() {
    for (var name : wanted) {
      Require.that(
          open.stream().anyMatch(log -> log.name().equals(name)),
          "this environment has no log named " + name);
    }
  }

  public List<CsvLog> all() {
    return open;
  }
}
