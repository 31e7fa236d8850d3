# Placement: attention between VMs and hosts, for any number of either.
defaults:
  - override /train@_global_.train: a2drl_pointer
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: a2drl_pointer
policy: cloudsim_agents.placement.neural.pointer.Pointer
checkpoint: shipped:a2drl_pointer
