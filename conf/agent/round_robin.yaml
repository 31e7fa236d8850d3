# Dispatch: each VM in turn.
_target_: cloudsim_agents.dispatch.rules.RoundRobin
name: round_robin
