# Placement: a fully connected network that imitates a heuristic.
defaults:
  - override /train@_global_.train: dlsf
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: dlsf
policy: cloudsim_agents.placement.neural.networks.Dense
checkpoint: shipped:dlsf
