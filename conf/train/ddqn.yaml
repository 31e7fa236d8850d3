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
# A migration is worth less than the noise of a reward. At 0.02, that noise decides the moves.
value_per_logit: 0.001
learning_rate: 0.001
