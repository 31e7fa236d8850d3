defaults:
  - train: none
  - agent: a2drl
  - reward: placement
  - trace: synthetic
  - scenario: a2drl
  - _self_
  - experiment: null
  - override hydra/hydra_logging: none
  - override hydra/job_logging: none

seed: 0
out: null  # a new folder under runs/
bound: false  # placement: add energy_bound_kwh to the summary
log_hosts: false  # placement: write hosts.csv, a row per interval and host that is on
log_vms: false  # placement: write vms.csv, with each VM's demand and action in each interval
timeout_s: null  # for one decision; null lets an agent think, or sit in a debugger, without limit

serve:
  host: ${oc.env:CLOUDSIM_BRIDGE_HOST,127.0.0.1}
  port: ${oc.decode:${oc.env:CLOUDSIM_BRIDGE_PORT,null}}  # null: the protocol's default

tune:
  episodes: 8  # for each setting that is tried
  trials: 40  # the most settings to try

# A sweep names the folders of its jobs itself.
hydra:
  output_subdir: null
  sweep:
    dir: ""  # as out
    subdir: .
