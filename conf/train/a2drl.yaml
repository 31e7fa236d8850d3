# A2-DRL: imitation, and then PPO.
defaults:
  - ppo
  - _self_

network:
  width: 128
  actor_width: 32
  memory: 16
  intervals_a_step: 10  # of the LSTM; at 1 it takes most of a decision's time
  heads: 4
  # For ablations.
  cnn_lstm: true
  attention: true
  residual: true
  in_turn: true  # false: all VMs choose at once, as in the paper
