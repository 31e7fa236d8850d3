# Dispatch and batch: each VM in turn.
_target_: cloudsim_agents.${by_scenario:{batch:batch,workflow:batch,default:dispatch}}.rules.RoundRobin
name: round_robin
