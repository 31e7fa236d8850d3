# Dispatch: any untuned language model or endpoint, on the same prompts. Needs the llm extra.
defaults:
  - /endpoint@openai: openai
  - _self_

_target_: cloudsim_agents.dispatch.lars.agent.llm
name: llm
source: local  # or openai, which always explains
model: HuggingFaceTB/SmolLM2-135M-Instruct
quantization: none  # int8 or nf4
mode: fast
prompt: compact  # or paper
fallback: earliest_finish
device: auto
max_tokens: 200
