# DDQN: imitation, and then double Q-learning.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.double_q.DdqnRecipe
network: {width: 128}
exploration: {steps: 8}
replay_size: 512
batch_size: 64
updates_per_round: 4
target_every_rounds: 5
value_per_logit: 0.02  # turns the warm start's logits into advantages
learning_rate: 0.001
