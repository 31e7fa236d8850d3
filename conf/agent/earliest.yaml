# Dispatch: the VM that is free first, whatever its type.
_target_: cloudsim_agents.dispatch.rules.Rule
name: earliest
rule: earliest
