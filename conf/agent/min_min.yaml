# Batch: the task that can end first goes first.
_target_: cloudsim_agents.batch.rules.Rule
name: min_min
rule: min_min
