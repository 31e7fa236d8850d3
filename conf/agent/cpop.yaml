# Batch: CPOP, which keeps the critical path on one VM.
_target_: cloudsim_agents.batch.rules.Rule
name: cpop
rule: cpop
