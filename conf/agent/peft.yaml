# Batch: PEFT (Arabnejad and Barbosa, 2014).
_target_: cloudsim_agents.batch.rules.Rule
name: peft
rule: peft
