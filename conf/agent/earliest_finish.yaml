# Dispatch: the VM that finishes the job first.
_target_: cloudsim_agents.dispatch.rules.Rule
name: earliest_finish
rule: earliest_finish
