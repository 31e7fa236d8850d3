# DQN with the LarS paper's settings. The paper gives no width and no priority exponent.
defaults:
  - dqn
  - _self_

envs: 1
replay_size: 1600
batch_size: 60
target_every: 150
double: false
discount: 0.9
optimizer: RMSprop
learning_rate: 0.005
anneal: false
greedy_start: 0.01
greedy_end: 0.9
greedy_step: 0.003
on_time_bonus: 0.0
penalty_per_late_s: 0.0
reward_offset: 0.0
