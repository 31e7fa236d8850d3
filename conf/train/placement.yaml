# What the placement recipes share, so that each gets the same budget and the same warm start.
defaults:
  - budget
  - _self_

cpu_minutes: 8.0
validations: 5
validation_episodes: 4
network:
  actor_width: 32
  priced: true  # the actor sees the expected cost of each pair of a VM and a host
  conditioned: false  # true trains one network for all of `weights`
weights:
  ranges: {alpha: [0.2, 5.0], beta: [0.2, 5.0], gamma: [0.05, 8.0], lambda: [0.3, 50.0]}
  own_share: 0.25  # of the episodes, which keep to the reward's own weights
  every_steps: 96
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
  envs: 32
  copies: 4  # of each workload
  steps: 16
  temperature: 0.5
  discount: 0.8
learning_rate: 0.002
embedding_rate_share: 0.5  # of that rate, for the wide layers before the actor
embedding_update_share: 0.125  # of the updates; the others reuse the embeddings of the play
anneal: true
