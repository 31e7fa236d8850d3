# Placement: 800 two-core hosts, and one VM per trace all day (Beloglazov and Buyya, 2012).
defaults:
  - shared/placement@_here_
  - override /agent@_global_.agent: thr_mmt
  - _self_

_target_: cloudsim_bridge.environments.placement.settings.PlacementScenario
name: beloglazov

hosts: 800
vms: null  # one for each trace; a number takes the first traces
intervals: 288
interval_s: 300.0

# Classic CloudSim ignores RAM once VMs run, so these hosts have more than enough.
host_types:
  hp_ml110_g4:
    weight: 1
    cores: 2
    core_mips: 1860
    ram_mb: 64000
    bandwidth_mbps: 1000
    price_per_h: 0.0
    power_w: [86, 89.4, 92.6, 96, 99.5, 102, 106, 108, 112, 114, 117]
  hp_ml110_g5:
    weight: 1
    cores: 2
    core_mips: 2660
    ram_mb: 64000
    bandwidth_mbps: 1000
    price_per_h: 0.0
    power_w: [93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135]

# In blocks, in order of trace name.
vm_types:
  high_cpu: {weight: 1, cores: 1, core_mips: 2500, ram_mb: 870}
  extra_large: {weight: 1, cores: 1, core_mips: 2000, ram_mb: 1740}
  small: {weight: 1, cores: 1, core_mips: 1000, ram_mb: 1740}
  micro: {weight: 1, cores: 1, core_mips: 500, ram_mb: 613}

arrivals: null  # static
skip_short_traces: false  # leave out the traces that do not cover the episode, not refuse them

min_mean_cpu_share: 0.0
min_ram_share: 0.02
new_vm_demand_share: 1.0
deadline_factor: 1.1
cpu_ceiling: 0.8
switch_on_s: 0.0
migration:
  bandwidth_share: 0.5
  speed_share: 0.9
  energy_j_per_mb: 0.0
