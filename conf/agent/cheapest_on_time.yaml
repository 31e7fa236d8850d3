# Dispatch: the cheapest VM that meets the deadline, else the earliest finish.
_target_: cloudsim_agents.dispatch.rules.Rule
name: cheapest_on_time
rule: cheapest_on_time
