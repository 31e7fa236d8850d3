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
  jobs: null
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
  _target_: cloudsim_agents.dispatch.lars.agent.lars
  name: lars
  checkpoint: shipped:lars
  model: null
  mode: fast
  fallback: earliest_finish
  device: auto
  max_tokens: 200
train:
  dqn:
    cpu_minutes: 2.0
    rounds: 6
    validations: 1
    validation_episodes: 1
    convergence_tolerance: 0.005
    device: auto
    threads: 1
    start_from: null
    _target_: cloudsim_agents.dispatch.dqn.learner.DqnRecipe
    network:
      width: 32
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
    greedy_step: 0.002
    on_time_bonus: 1.0
    penalty_per_late_s: 1.0
    reward_offset: 4.0
  teacher:
    openai:
      model: gpt-4o
      base_url: null
      concurrency: 8
      retries: 5
      max_requests: 10000
      max_tokens: 400
    name: rules
    rule: cheapest_on_time
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    steps: 6
    envs: 2
    identical_vms_agree: false
  _target_: cloudsim_agents.dispatch.lars.pipeline.LarsRecipe
  fleets:
  - - 1
    - 1
  prompt: compact
  dataset: null
  model: HuggingFaceTB/SmolLM2-135M-Instruct
  quantization: none
  device: auto
  threads: null
  finetune:
    lora:
      r: 8
      alpha: 16
      dropout: 0.05
      modules:
      - q_proj
      - v_proj
    epochs: 1
    batch_size: 8
    micro_batch_size: 8
    learning_rate: 0.003
    anneal: true
    validation_share: 0.05
    reasoning_share: 0.15
    snapshots:
    - 500
    - 1000
    - 2000
  evaluate:
    seeds: 5
    jobs: 1000
    other_vms:
    - 8
    - 20
    - 40
    other_jobs: 300
    explained_jobs: 100
seed: 0
bound: false
log_hosts: false
