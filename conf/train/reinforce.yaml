# REINFORCE: imitation, and then the plain policy gradient.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.policy_gradient.ReinforceRecipe
network: {width: 128, actor_width: 32}
exploration: {envs: 8, steps: 24}
learning_rate: 0.0015
embedding_rate_share: 0.03
