# Any environment: chance.
_target_: cloudsim_agents.random_agent.Random
name: random
