# @package _global_
# Our three best placement agents and the classic rules, over 5 seeds.
bound: true
log_hosts: true
hydra:
  sweeper:
    params:
      agent: a2drl,a2drl_pointer,planner,thr_mmt,lr_mmt,iqr_mmt,mad_mmt,mad_mc
      seed: range(5)
