# Batch: HEFT (Topcuoglu et al., 2002).
_target_: cloudsim_agents.batch.rules.Rule
name: heft
rule: heft
transfer_share: 1.0  # how much of a transfer its ranks count
