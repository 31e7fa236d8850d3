package org.cloudsimbridge.placement;

import java.util.List;
import java.util.Locale;
import org.cloudsimbridge.env.CsvLog;
import org.cloudsimbridge.env.Logs;

/** Writes the rows of the placement logs that the agent asked for. */
final class Journal {
  private final CsvLog intervals;
  private final CsvLog migrations;
  private final CsvLog tasks;
  private final CsvLog refusals;
  private final CsvLog hosts;
  private final CsvLog placements;
  private final CsvLog overloads;
  private final CsvLog vms;
  private final CsvLog sites;
  private final CsvLog failures;

  Journal(Logs logs, List<PooledHost> all) {
    var fleet = logs.open("fleet", "host,type,cores,mips,ram_mb,site");
    if (fleet != null) {
      for (var host : all) {
        fleet.row(
            host.index,
            host.typeIndex,
            host.type.getCores(),
            host.capacityMips,
            host.type.getRamMb(),
            host.site);
      }
    }
    intervals =
        logs.open(
            "intervals",
            "interval,start_s,energy_j,cost,demanded_mi,unserved_mi,mean_hosts_on,migrations,"
                + "migration_time_s,tasks_arrived,tasks_finished,tasks_late,tasks_running,"
                + "tasks_waiting,energy_term,time_term,cost_term,sla_term,reward,tasks_queued,"
                + "tasks_rejected,duration_s");
    migrations = logs.open("migrations", "vm,source,target,ram_mb,start_s,end_s,outcome");
    tasks =
        logs.open(
            "tasks",
            "vm,vm_type,ram_mb,arrival_s,duration_s,due_s,start_s,finish_s,lost_s,migrations,late,"
                + "queue_wait_s,cores,fate,evictions");
    refusals = logs.open("refusals", "time_s,vm,wanted_host,given_host,reason");
    hosts = logs.open("hosts", "interval,host,on_s,load_share,overload_s,energy_j,vms,ram_used_mb");
    placements = logs.open("placements", "vm,host,start_s,end_s");
    overloads = logs.open("overloads", "interval,host,overload_s");
    vms = logs.open("vms", "interval,vm,slot,action,host,target,demand_mips");
    sites =
        logs.open(
            "sites", "interval,site,energy_j,carbon_kg,electricity_cost,carbon,electricity_price");
    failures = logs.open("failures", "host,start_s,end_s,evicted");
  }

  /** Counts of tasks at the end of an interval. The first three and the last are totals so far. */
  record Census(
      int arrived, int finished, int late, int running, int waiting, int queued, int rejected) {}

  void interval(
      int index, double startS, Totals totals, Census census, Reward reward, List<PooledHost> all) {
    var meter = totals.meter();
    if (intervals != null) {
      intervals.row(
          index,
          startS,
          meter.energyJ,
          meter.cost,
          meter.demandedMi,
          meter.unservedMi,
          meter.hostOnS / totals.durationS(),
          meter.migrations,
          meter.migrationS,
          census.arrived(),
          census.finished(),
          census.late(),
          census.running(),
          census.waiting(),
          reward.energy(),
          reward.time(),
          reward.cost(),
          reward.sla(),
          reward.total(),
          census.queued(),
          census.rejected(),
          totals.durationS());
    }
    if (hosts == null && overloads == null) {
      return;
    }
    for (var host : all) {
      if (overloads != null && host.meter.overloadS > 0) {
        overloads.row(index, host.index, host.meter.overloadS);
      }
      if (hosts != null && host.meter.hostOnS > 0) {
        hosts.row(
            index,
            host.index,
            host.meter.hostOnS,
            host.meanLoad(),
            host.meter.overloadS,
            host.meter.energyJ,
            host.vms.size(),
            host.getRam().getAllocatedResource());
      }
    }
  }

  void failure(PooledHost host, double repairS) {
    if (failures != null) {
      failures.row(host.index, host.getSimulation().clock(), repairS, host.vms.size());
    }
  }

  /** Call before the hosts' meters are cleared, and before the signals change. */
  void sites(int interval, int count, Grid grid, List<PooledHost> used) {
    for (int site = 0; sites != null && site < count; site++) {
      var meter = new Meter();
      for (var host : used) {
        if (host.site == site) {
          meter.add(host.meter);
        }
      }
      sites.row(
          interval,
          site,
          meter.energyJ,
          meter.carbonKg,
          meter.bill,
          grid.carbon(site),
          grid.price(site));
    }
  }

  void migration(Migration migration, Migration.Outcome outcome) {
    if (migrations != null) {
      var vm = migration.vm();
      migrations.row(
          vm.getId(),
          migration.source().index,
          migration.target().index,
          vm.ramMb(),
          Math.min(migration.startS(), vm.getSimulation().clock()),
          vm.getSimulation().clock(),
          outcome.name().toLowerCase(Locale.ROOT));
    }
  }

  /** Call once the action is carried out. */
  void decisions(int interval, TracedVm[] slots) {
    for (int slot = 0; vms != null && slot < slots.length; slot++) {
      var vm = slots[slot];
      if (vm != null) {
        vms.row(
            interval,
            vm.getId(),
            slot,
            vm.wanted,
            vm.host == null ? null : vm.host.index,
            vm.migration == null ? null : vm.migration.target().index,
            vm.traceMips(interval));
      }
    }
  }

  /** The VM's time on this host ends now. */
  void stay(TracedVm vm, PooledHost host) {
    if (placements != null) {
      double nowS = vm.getSimulation().clock();
      placements.row(vm.getId(), host.index, vm.movedS, nowS);
      vm.movedS = nowS;
    }
  }

  void task(TracedVm vm, Task.Fate fate) {
    if (vm.host != null) {
      stay(vm, vm.host);
    }
    if (tasks != null) {
      var task = vm.task;
      tasks.row(
          vm.getId(),
          vm.arrival.type() < 0 ? null : vm.arrival.type(),
          vm.ramMb(),
          vm.arrival.timeS(),
          Double.isFinite(task.durationS) ? task.durationS : null,
          Double.isFinite(task.dueS) ? task.dueS : null,
          task.getStartTime() < 0 ? null : task.getStartTime(),
          fate == Task.Fate.FINISHED ? vm.getSimulation().clock() : null,
          task.lostS,
          vm.migrations,
          task.overdue() ? 1 : 0,
          vm.queueWaitS(),
          vm.arrival.cores(),
          fate.name().toLowerCase(Locale.ROOT),
          vm.evictions);
    }
  }

  void overruled(TracedVm vm, PooledHost wanted, PooledHost given, Decoder.Reason reason) {
    if (refusals != null) {
      refusals.row(
          vm.getSimulation().clock(),
          vm.getId(),
          wanted == null ? null : wanted.index,
          given == null ? null : given.index,
          reason.name().toLowerCase(Locale.ROOT));
    }
  }
}
