defaults:
  - train: none
  - agent: thr_mmt
  - reward: placement
  - trace: synthetic
  - scenario: a2drl
  - _self_

seed: 0
out: null  # a new folder under runs/
bound: false  # placement: add energy_bound_kwh to the summary
log_hosts: false  # placement: write hosts.csv, a row per interval and host that is on

serve:
  host: ${oc.env:CLOUDSIM_BRIDGE_HOST,127.0.0.1}
  port: ${oc.decode:${oc.env:CLOUDSIM_BRIDGE_PORT,null}}  # null: the protocol's default
