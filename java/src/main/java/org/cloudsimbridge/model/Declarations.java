package org.cloudsimbridge.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleSupplier;
import java.util.function.ToDoubleFunction;
import org.cloudsimbridge.env.Column;
import org.cloudsimbridge.env.Require;
import org.cloudsimbridge.env.Specs;
import org.cloudsimbridge.v1.Limit;
import org.cloudsimplus.cloudlets.Cloudlet;
import org.cloudsimplus.core.Simulation;
import org.cloudsimplus.hosts.Host;
import org.cloudsimplus.vms.Vm;

/** What a model has added to its observations, its summary and its decisions. */
public final class Declarations {
  final List<Column<Simulation>> model =
      new ArrayList<>(List.of(new Column<>("time_s", Simulation::clock)));
  final List<Column<Vm>> vms = new ArrayList<>();
  final List<Column<Host>> hosts = new ArrayList<>();
  final List<Column<Cloudlet>> cloudlets = new ArrayList<>();
  final Map<String, DoubleSupplier> metrics = new LinkedHashMap<>();
  final Map<String, Integer> questions = new LinkedHashMap<>();
  ToDoubleFunction<Cloudlet> deadlineS;
  DoubleSupplier reward;
  boolean closed;

  Declarations() {}

  public void observe(String name, DoubleSupplier value) {
    add(model, name, simulation -> value.getAsDouble());
  }

  public void observeVms(String name, ToDoubleFunction<Vm> value) {
    add(vms, name, value);
  }

  public void observeHosts(String name, ToDoubleFunction<Host> value) {
    add(hosts, name, value);
  }

  public void observeCloudlets(String name, ToDoubleFunction<Cloudlet> value) {
    add(cloudlets, name, value);
  }

  public void deadlines(ToDoubleFunction<Cloudlet> seconds) {
    requireOpen("deadlines");
    deadlineS = finite("deadline", seconds);
  }

  public void metric(String name, DoubleSupplier value) {
    Require.that(
        !metrics.containsKey(name) && !Results.NAMES.contains(name),
        "there is a metric " + name + " already");
    metrics.put(name, () -> blamed(value));
  }

  public void reward(DoubleSupplier totalSoFar) {
    requireOpen("reward");
    ToDoubleFunction<Void> checked = finite("reward", nothing -> totalSoFar.getAsDouble());
    reward = () -> checked.applyAsDouble(null);
  }

  public void question(String name, int choices) {
    requireOpen(name);
    Require.range("the number of choices", choices, 1, Limit.LIMIT_VMS_VALUE);
    var taken = List.of("", Request.NO_DECISION, Request.PLACEMENT, Request.DISPATCH);
    Require.that(
        !taken.contains(name) && !questions.containsKey(name),
        "there is a decision " + name + " already");
    questions.put(name, choices);
  }

  /** A table's own columns, and then those that the model added. */
  static List<String> joined(List<String> own, List<? extends Column<?>> added) {
    var names = new ArrayList<>(own);
    for (var column : added) {
      Require.that(
          !names.contains(column.name()), "there is a column " + column.name() + " already");
      names.add(column.name());
    }
    return names;
  }

  Tensor modelTable(Simulation simulation) {
    return new Tensor(
        Specs.table("model", joined(List.of(), model)),
        out -> Column.write(model, simulation, out));
  }

  private <R> void add(List<Column<R>> table, String name, ToDoubleFunction<R> value) {
    requireOpen(name);
    Require.that(!name.isEmpty(), "a column needs a name");
    table.add(new Column<>(name, finite(name, value)));
  }

  private void requireOpen(String name) {
    Require.that(!closed, name + " must be declared before the simulation starts");
  }

  private static <R> ToDoubleFunction<R> finite(String name, ToDoubleFunction<R> function) {
    return row -> {
      double value = blamed(() -> function.applyAsDouble(row));
      if (!Double.isFinite(value)) {
        throw new IllegalArgumentException("the model's " + name + " is " + value);
      }
      return value;
    };
  }

  /** These run on the session's thread, where no handler knows that they are the model's. */
  private static double blamed(DoubleSupplier value) {
    try {
      return value.getAsDouble();
    } catch (RuntimeException problem) {
      throw new IllegalArgumentException(Blame.of(problem));
    }
  }
}
