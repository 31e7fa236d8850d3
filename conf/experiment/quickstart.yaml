# @package _global_
# Our three best placement agents and the classic rules, over 3 seeds.
bound: true
log_hosts: true
hydra:
  sweeper:
    params:
      agent: a2drl,a2drl_pointer,planner,thr_mmt,lr_mmt,mad_mc
      seed: range(3)
# Where schedulers differ most: requests like Azure's, on a mix of real servers.
further_sweeps:
  replay: {scenario: replay, agent: "planner,lifetime,best_fit,first_fit,thr_mmt", seed: range(3)}
