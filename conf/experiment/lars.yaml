# @package _global_
# The LarS paper's Table 3 and Figures 4 to 6, on 200 jobs for each of 5 seeds. Needs the llm extra.
scenario:
  jobs: 200
hydra:
  sweeper:
    params:
      scenario: lars
      scenario.vms: 8,11,20,40
      # cheapest_on_time is the teacher, and llm the untrained model.
      agent: random,round_robin,earliest,dqn_transferred,dqn_shared,cheapest_on_time,llm,lars
      seed: range(5)
further_sweeps:
  dqn: {agent: dqn, scenario.vms: 11}
  fewer_samples:
    agent: lars
    agent.checkpoint: shipped:lars_1000,shipped:lars_2000
    scenario.vms: 11
