package org.cloudsimbridge.env;

/** The rows of one log that have not been sent yet. */
public final class CsvLog {
  private final String name;
  private final StringBuilder text = new StringBuilder();

  CsvLog(String name, String header) {
    this.name = name;
    text.append(header).append('\n');
  }

  /** Appends a row of numbers, truth values and fixed words. Null gives an empty cell. */
  public void row(Object... cells) {
    for (var cell : cells) {
      if (cell != null) {
        text.append(cell);
      }
      text.append(',');
    }
    text.setCharAt(text.length() - 1, '\n');
  }

  public String name() {
    return name;
  }

  public int pendingChars() {
    return text.length();
  }

  public String take() {
    var rows = text.toString();
    text.setLength(0);
    return rows;
  }
}
