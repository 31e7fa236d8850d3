# @package _global_
# The LarS paper's Table 3 and Figure 6, on 200 jobs for each of 5 seeds. Needs the llm extra.
scenario:
  jobs: 200
hydra:
  sweeper:
    params:
      scenario: lars
      scenario.vms: 8,11,20,40
      agent: random,round_robin,earliest,cheapest_on_time,dqn_shared,llm,lars
      seed: range(5)
