# The actor-critic update of a2drl and a2drl_pointer.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.policy_gradient.PpoRecipe
batch_size: 64
epochs: 1
gae_lambda: 0.8
ratio_clip: 0.2
