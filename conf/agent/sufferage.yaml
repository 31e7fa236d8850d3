# Batch: the task that would lose most on its second-best VM goes first.
_target_: cloudsim_agents.batch.rules.Rule
name: sufferage
rule: sufferage
