# DDQN: imitation, and then double Q-learning.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.double_q.DdqnRecipe
network: {width: 128}
exploration: {steps: 4}
replay_size: 5000
batch_size: 32
updates_per_round: 2
target_every_rounds: 25
value_per_logit: 0.1  # turns the warm start's logits into advantages
learning_rate: 0.0002
