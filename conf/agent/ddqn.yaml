# Placement: a fully connected network, trained by double Q-learning.
defaults:
  - override /train@_global_.train: ddqn
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: ddqn
policy: cloudsim_agents.placement.neural.networks.Dense
checkpoint: shipped:ddqn
