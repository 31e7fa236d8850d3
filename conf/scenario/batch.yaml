# Batch: independent tasks on VMs of different speeds.
defaults:
  - override /reward@_global_.reward: batch
  - override /agent@_global_.agent: search
  - _self_

_target_: cloudsim_bridge.environments.batch.settings.BatchScenario
name: batch

vm_mips: null  # 500, 1,000, … 4,000, twice over; or the columns of a table of run times
# One number for all VMs, or one for each. With null, a faster VM costs more for the same work.
vm_price_per_h: null
vm_busy_w: null
idle_power_share: 0.3
bandwidth_mbps: 160.0  # between any two VMs

tasks: null  # 200 synthetic ones, or all of a trace; a number takes the first
releases: true  # false releases all tasks at time 0
runtime_error: 0.0  # the deviation of the logarithm of true over estimated run time
layers: null  # of a synthetic workflow
