# DQN with settings tuned on training seeds.
defaults:
  - budget
  - _self_

_target_: cloudsim_agents.dispatch.dqn.learner.DqnRecipe
validations: 5
network: {width: 128}
envs: 128
replay_size: 50000
priority_exponent: 0.6
batch_size: 256
target_every: 100
double: true
discount: ${by_scenario:{lars_bursty:0.97,default:0.8}}
optimizer: Adam
learning_rate: 0.002
anneal: true
greedy_start: 0.5
greedy_end: 0.97
greedy_step: 0.0005
# Training, and only training, adds these two terms to the reward. That of lars_bursty has the second.
on_time_bonus: 1.0
penalty_per_late_s: ${by_scenario:{lars_bursty:0.0,default:1.0}}
reward_offset: 4.0  # taken from each training reward, to keep values near 0
