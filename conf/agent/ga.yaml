# Batch: a genetic algorithm, from pymoo.
_target_: cloudsim_agents.batch.populations.Genetic
name: ga
evaluations: 10000
size: 25
seeded: true  # whether the rules' schedules are in the first population
mutations: 3.0  # genes of a child, on average
tune:
  size: [25, 100]
  seeded: [true, false]
  mutations: [1.0, 3.0, 9.0]
