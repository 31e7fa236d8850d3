# Dispatch: a deep Q-network that scores each VM with shared weights, for any fleet size.
defaults:
  - override /train@_global_.train: dqn_shared
  - _self_

_target_: cloudsim_agents.learning.agent.Learned
name: dqn_shared
policy: cloudsim_agents.dispatch.dqn.networks.SharedQ
checkpoint: shipped:${by_scenario:{lars_bursty:dqn_shared_bursty,default:dqn_shared}}
