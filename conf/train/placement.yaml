# What the placement recipes share, so that each gets the same budget and the same warm start.
defaults:
  - budget
  - _self_

cpu_minutes: 30.0
validation_episodes: 12
warm_start_share: 0.1  # of the budget, spent on imitation
imitation:
  # A planner that moves only for a clear gain gives labels with less noise.
  teacher: {effort: 400, risk: 1.0, horizon: 1.0, move_penalty_w: 6.0}
  envs: 16
  replay_size: 8000
  batch_size: 16
  updates_per_step: 2
  learning_rate: 0.003
  embedding_rate_share: 0.3
  move_weight: 3.0  # moves are rare and their targets alike, so unweighted the policy never moves
exploration:
  envs: 16
  copies: 4  # of each workload
  steps: 32
  temperature: 0.5
  discount: 0.8
learning_rate: 0.0005
embedding_rate_share: 0.1  # of that rate, for the wide layers before the actor
anneal: true
