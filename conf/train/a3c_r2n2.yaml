# A3C-R2N2: imitation, and then asynchronous actor-critic.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.policy_gradient.A3cRecipe
network: {width: 128, memory: 16, intervals_a_step: 10, layers: 2, softmax_head: false}
exploration: {envs: 16, steps: 8}
workers: 2
rollouts_per_round: 4
entropy_bonus: 0.001
learning_rate: 0.0015
embedding_rate_share: 0.15
