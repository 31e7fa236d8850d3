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
  split: train
  vms: 600
  intervals: 1152
  seed: 0
reward:
  form: predecessor
  cost_offset: 1.5
  k: 1.0
agent:
  _target_: cloudsim_agents.learning.agent.Learned
  name: dqn_shared
  policy: cloudsim_agents.dispatch.dqn.networks.SharedQ
  checkpoint: shipped:dqn_shared
train:
  cpu_minutes: 2.0
  rounds: 2
  validations: 2
  validation_episodes: 1
  convergence_tolerance: 0.005
  device: auto
  threads: 1
  start_from: null
  _target_: cloudsim_agents.dispatch.dqn.learner.DqnRecipe
  network:
    width: 4
  envs: 128
  replay_size: 50000
  priority_exponent: 0.6
  batch_size: 256
  target_every: 100
  double: true
  discount: 0.8
  optimizer: Adam
  learning_rate: 0.002
  anneal: true
  greedy_start: 0.5
  greedy_end: 0.97
  greedy_step: 0.0005
  on_time_bonus: 1.0
  penalty_per_late_s: 1.0
  reward_offset: 4.0
seed: 0
bound: false
log_hosts: false
