# Placement or dispatch: chance.
_target_: cloudsim_agents.random_agent.Random
name: random
