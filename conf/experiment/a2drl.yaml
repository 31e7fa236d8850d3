# @package _global_
# The A2-DRL paper's comparison, with our agents and the rules, over 10 seeds of the test split.
bound: true
log_hosts: true
trace:
  split: test
hydra:
  sweeper:
    params:
      agent: a2drl,a3c_r2n2,dlsf,ddqn,reinforce,a2drl_pointer,planner,thr_mmt,lr_mmt,lrr_mmt,iqr_mmt,mad_mmt,mad_mc,first_fit
      seed: range(10)
# For Figures 7 and 8.
further_sweeps:
  alpha: {agent: a2drl, reward.alpha: "0.25,4"}
  gamma: {agent: a2drl, reward.gamma: "0,5"}
  lambda: {agent: a2drl, reward.lambda: "0.5,32"}
