package org.cloudsimbridge.dispatch;

import java.util.List;
import org.cloudsimbridge.env.Column;

/** What becomes of the job that was last dispatched, for a reward of the user's own. */
record Totals(double waitS, double executionS, double deadlineS, double cost) {
  static final Totals NONE = new Totals(0, 0, 0, 0);

  static final List<Column<Totals>> COLUMNS =
      List.of(
          new Column<>("wait_s", Totals::waitS),
          new Column<>("execution_s", Totals::executionS),
          new Column<>("response_s", Totals::responseS),
          new Column<>("deadline_s", Totals::deadlineS),
          new Column<>("late_s", totals -> Math.max(0, totals.responseS() - totals.deadlineS)),
          new Column<>("cost", Totals::cost));

  double responseS() {
    return waitS + executionS;
  }
}
