# Batch: the best of the rules, improved by list scheduling and annealing.
_target_: cloudsim_agents.batch.search.Search
name: search
effort: 1.0  # about a second
heat: 0.1  # the first temperature, as a share of the loss for each task
tune:
  heat: [0.003, 0.01, 0.02, 0.03, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0, 2.0, 3.0]
