# Dispatch: Poisson arrivals of like jobs to 11 VMs (the LarS paper).
defaults:
  - override /reward@_global_.reward: dispatch
  - override /agent@_global_.agent: cheapest_on_time
  - _self_

_target_: cloudsim_bridge.environments.dispatch.settings.DispatchScenario
name: lars

vms: 11
cpu_vms: null  # half of them, rounded down; the rest are I/O VMs
# The VMs of each type cycle through these.
tiers:
  - {price: 1.0, speed: 1.0}
  - {price: 2.0, speed: 1.1}
  - {price: 1.0, speed: 1.0}
  - {price: 4.0, speed: 1.2}
  - {price: 1.0, speed: 1.0}
  - {price: 2.0, speed: 1.1}
base_mips: 1000.0
mismatch_factor: 2.0
start_cost: 0.1

jobs: null  # 8,000 synthetic jobs, or all of a trace
jobs_per_s_per_11_vms: 20.0
bursts: null
io_share: 0.5
length: {distribution: normal, mean: 200.0, std: 20.0}
# fixed_s, plus the job's nominal time × a uniform draw between the two factors.
deadline: {fixed_s: 0.25, min_factor: 0.0, max_factor: 0.0}
