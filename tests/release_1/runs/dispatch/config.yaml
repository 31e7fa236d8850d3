scenario:
  _target_: cloudsim_bridge.scenarios.dispatch.DispatchScenario
  name: lars
  vms: 11
  cpu_vms: null
  tiers:
  - price: 1.0
    speed: 1.0
  - price: 2.0
    speed: 1.1
  - price: 1.0
    speed: 1.0
  - price: 4.0
    speed: 1.2
  - price: 1.0
    speed: 1.0
  - price: 2.0
    speed: 1.1
  base_mips: 1000.0
  mismatch_factor: 2.0
  start_cost: 0.1
  jobs: 20
  jobs_per_s_per_11_vms: 20.0
  bursts: null
  io_share: 0.5
  length:
    distribution: normal
    mean: 200.0
    std: 20.0
  deadline:
    fixed_s: 0.25
    min_factor: 0.0
    max_factor: 0.0
trace:
  _target_: cloudsim_bridge.traces.synthetic.Synthetic
  name: synthetic
  split: all
  vms: 600
  intervals: 1152
  seed: 0
reward:
  form: predecessor
  cost_offset: 1.5
  k: 1.0
agent:
  _target_: cloudsim_agents.dispatch.rules.Rule
  name: cheapest_on_time
  rule: cheapest_on_time
seed: 0
bound: false
log_hosts: false
