# Placement: a fully connected network, trained by REINFORCE.
defaults:
  - override /train@_global_.train: reinforce
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: reinforce
policy: cloudsim_agents.placement.neural.networks.Dense
checkpoint: shipped:reinforce
