# Placement: each VM comes and goes as a trace of requests says, on real servers.
defaults:
  - shared/placement@_here_
  - override /agent@_global_.agent: best_fit
  - _self_

_target_: cloudsim_bridge.environments.placement.replayed.ReplayScenario
name: replay

hosts: null  # as many as the fleet's file has, or else enough for the trace
host_types: null  # one of each server of the catalogue in turn
overcommit: 1.0
interval_s: 300.0

when_full: wait  # or reject
place_at_once: true  # false lets a new VM wait for the next interval
lifetimes_known: false
vm_core_mips: null  # where the trace does not say; null is the slowest host's
window_s: null  # play only this long, from a time that the seed picks
sample_share: 1.0  # play only this share of the requests, which the seed picks

new_vm_demand_share: 1.0
deadline_factor: 1.1
cpu_ceiling: 1.0
switch_on_s: 30.0
migration:
  bandwidth_share: 0.5
  speed_share: 0.9
  energy_j_per_mb: 0.5
