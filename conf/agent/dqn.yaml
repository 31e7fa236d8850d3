# Dispatch: the LarS paper's deep Q-network, for one fleet size.
defaults:
  - override /train@_global_.train: dqn
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: dqn
policy: cloudsim_agents.dispatch.dqn.networks.DenseQ
checkpoint: shipped:${by_scenario:{lars_bursty:dqn_bursty,default:dqn}}
