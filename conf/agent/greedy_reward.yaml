# Dispatch: the VM with the best immediate reward.
_target_: cloudsim_agents.dispatch.rules.Rule
name: greedy_reward
rule: greedy_reward
