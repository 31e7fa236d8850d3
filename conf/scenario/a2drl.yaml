# Placement: 100 mixed hosts, and VMs that come and go (the A2-DRL paper, with DLSF's hardware).
defaults:
  - shared/placement@_here_
  - _self_

_target_: cloudsim_bridge.environments.placement.settings.PlacementScenario
name: a2drl

hosts: 100
vms: ${.hosts}  # slots
intervals: 288
interval_s: 300.0

# Hosts cycle through the types, `weight` of each at a time.
host_types:
  dell_c6320:
    weight: 1
    cores: 64
    core_mips: 2660
    ram_mb: 64000
    bandwidth_mbps: 12000
    price_per_h: 6.944
    power_w: [210, 371, 449, 522, 589, 647, 705, 802, 924, 1071, 1229]
  dell_r820:
    weight: 1
    cores: 32
    core_mips: 2000
    ram_mb: 48000
    bandwidth_mbps: 8000
    price_per_h: 3.472
    power_w: [110, 149, 167, 188, 218, 237, 268, 307, 358, 414, 446]
  depo_x340h:
    weight: 1
    cores: 4
    core_mips: 2000
    ram_mb: 16000
    bandwidth_mbps: 8000
    price_per_h: 0.227
    power_w: [83.2, 88.2, 94.3, 101, 107, 112, 117, 120, 124, 128, 131]
  hitachi_ha8000:
    weight: 1
    cores: 2
    core_mips: 2000
    ram_mb: 16000
    bandwidth_mbps: 800
    price_per_h: 0.0835
    power_w: [24.3, 30.4, 33.7, 36.6, 39.6, 42.2, 45.6, 51.8, 55.7, 60.8, 63.2]

# Drawn in proportion to `weight`.
vm_types:
  small: {weight: 1, cores: 1, core_mips: 500, ram_mb: 4000}
  medium: {weight: 1, cores: 2, core_mips: 1000, ram_mb: 8000}
  large: {weight: 1, cores: 4, core_mips: 2000, ram_mb: 16000}
  xlarge: {weight: 1, cores: 8, core_mips: 2500, ram_mb: 32000}

# VMs an interval. The mean and the variance grow in step with the slots.
arrivals:
  mean_per_100_vms: 12.0
  std_per_100_vms: 5.0
  duration_mean_s: 1800.0
  duration_std_s: 300.0
  duration_min_s: 300.0

min_mean_cpu_share: 0.05  # idler traces are not drawn
min_ram_share: 0.02
new_vm_demand_share: 0.3
deadline_factor: 1.1
cpu_ceiling: 0.8
switch_on_s: 30.0
migration:
  bandwidth_share: 0.5
  speed_share: 0.9
  energy_j_per_mb: 0.5
