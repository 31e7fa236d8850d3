# Batch: particle swarm optimisation, from pymoo.
_target_: cloudsim_agents.batch.populations.Swarm
name: pso
evaluations: 10000
size: 25
seeded: true  # whether the rules' schedules are in the first population
max_step: 0.05  # of a particle, as a share of the range
tune:
  size: [25, 100]
  seeded: [true, false]
  max_step: [0.01, 0.05, 0.2]
