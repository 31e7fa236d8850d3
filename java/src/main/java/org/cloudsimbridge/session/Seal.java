package org.cloudsimbridge.session;

import java.util.ArrayList;
import java.util.List;
import org.cloudsimplus.datacenters.Datacenter;

/**
 * The state of what can be set on a datacenter that was handed out for a look. An environment is
 * built from its scenario alone, and would ignore a change. Most of the setters are final, so they
 * cannot refuse by themselves.
 */
record Seal(List<Setting> settings) {
  private record Setting(Object owner, String setter, Object value) {}

  static Seal of(Datacenter datacenter) {
    var all = new ArrayList<Setting>();
    all.add(new Setting(datacenter, "setVmAllocationPolicy", datacenter.getVmAllocationPolicy()));
    all.add(new Setting(datacenter, "setSchedulingInterval", datacenter.getSchedulingInterval()));
    all.add(new Setting(datacenter, "setPowerModel", datacenter.getPowerModel()));
    all.add(new Setting(datacenter, "addHost or removeHost", datacenter.getHostList().size()));
    for (var host : datacenter.getHostList()) {
      all.add(new Setting(host, "setPowerModel", host.getPowerModel()));
      all.add(new Setting(host, "setVmScheduler", host.getVmScheduler()));
      all.add(new Setting(host, "setRamProvisioner", host.getRamProvisioner()));
      all.add(new Setting(host, "setBwProvisioner", host.getBwProvisioner()));
      all.add(new Setting(host, "setStartupDelay", host.getStartupDelay()));
      all.add(new Setting(host, "setShutDownDelay", host.getShutDownDelay()));
      all.add(new Setting(host, "setIdleShutdownDeadline", host.getIdleShutdownDeadline()));
      all.add(new Setting(host, "setFailed", host.getFailedPesNumber()));
      all.add(new Setting(host, "setActive", host.isActive()));
      all.add(new Setting(host, "createVm or destroyVm", host.getVmList().size()));
      for (var vm : host.getVmList()) {
        all.add(new Setting(vm, "setCloudletScheduler", vm.getCloudletScheduler()));
        all.add(new Setting(vm, "setStartupDelay", vm.getStartupDelay()));
        all.add(new Setting(vm, "setShutDownDelay", vm.getShutDownDelay()));
        all.add(new Setting(vm, "setLifeTime", vm.getLifeTime()));
        all.add(new Setting(vm, "setFailed", vm.isFailed()));
      }
    }
    return new Seal(all);
  }

  void requireUnbroken(Datacenter datacenter) {
    var now = of(datacenter).settings;
    for (int i = 0; i < settings.size(); i++) {
      var setting = settings.get(i);
      if (!setting.value().equals(now.get(i).value())) {
        throw new IllegalArgumentException(
            "%s was called on %s, which this environment does not simulate; change its scenario, or attach a model of your own"
                .formatted(setting.setter(), setting.owner()));
      }
    }
  }
}
