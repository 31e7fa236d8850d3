# Placement: residual recurrent layers, trained by asynchronous actor-critic.
defaults:
  - override /train@_global_.train: a3c_r2n2
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: a3c_r2n2
policy: cloudsim_agents.placement.neural.networks.R2n2
checkpoint: shipped:a3c_r2n2
