# REINFORCE: imitation, and then the plain policy gradient.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.policy_gradient.ReinforceRecipe
network: {width: 128}
exploration: {envs: 16, steps: 16}
learning_rate: 0.0015
embedding_rate_share: 0.15
