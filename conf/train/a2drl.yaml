# A2-DRL: imitation, and then PPO.
defaults:
  - ppo
  - _self_

network:
  width: 64
  conditioned: true
  memory: 32
  intervals_a_step: 15  # of the LSTM; at 1 it takes most of a decision's time
  heads: 4
  # For ablations.
  cnn_lstm: true
  chained: true  # false: the CNN and the LSTM side by side, each added to the state
  softmax_head: false  # true: one dense layer in place of our actor, as in the paper
  attention: true
  residual: true
  in_turn: true  # false: all VMs choose at once, as in the paper
