# Dispatch and batch: the VM that finishes the job first.
_target_: cloudsim_agents.${by_scenario:{batch:batch,workflow:batch,default:dispatch}}.rules.Rule
name: earliest_finish
rule: earliest_finish
