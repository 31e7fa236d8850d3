# The tuned DQN recipe, for the network that shares its weights between VMs.
defaults:
  - dqn
  - _self_

network: {width: 32}
