# Batch: the task whose best finish is latest goes first.
_target_: cloudsim_agents.batch.rules.Rule
name: max_min
rule: max_min
