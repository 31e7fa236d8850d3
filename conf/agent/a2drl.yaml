# Placement: the A2-DRL paper's CNN-LSTM and self-attention actor-critic.
defaults:
  - override /train@_global_.train: a2drl
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: a2drl
policy: cloudsim_agents.placement.neural.networks.A2Drl
checkpoint: shipped:a2drl
