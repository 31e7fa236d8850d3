# @package _global_
# Every batch agent, against the number of tasks, over 5 seeds. Add scenario=workflow for edges.
defaults:
  - override /scenario: batch

hydra:
  sweeper:
    params:
      agent: search,ga,pso,heft,cpop,peft,max_min,min_min,sufferage,earliest_finish,round_robin
      scenario.tasks: 50,200,1000
      seed: range(5)
