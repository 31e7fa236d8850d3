# Dispatch: a small language model, fine-tuned as in the LarS paper. Needs the llm extra.
defaults:
  - override /train@_global_.train: lars
  - _self_

_target_: cloudsim_agents.dispatch.lars.agent.lars
name: lars
checkpoint: shipped:lars
model: null  # the checkpoint's own base, from the hub; or a folder that holds it
mode: fast  # explain writes the reasoning first, and logs it
fallback: random  # for an answer that names no VM; a rule's name makes the agent a hybrid
device: auto
max_tokens: 400  # as many as a teacher may write
