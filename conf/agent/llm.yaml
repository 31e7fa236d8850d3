# Dispatch: any untuned language model or endpoint, on the same prompts. Needs the llm extra.
defaults:
  - /endpoint@openai: openai
  - _self_

_target_: cloudsim_agents.dispatch.lars.agent.llm
name: llm
source: local  # or openai, which always explains
model: ${by_value:${.source},{openai:gpt-4o,default:HuggingFaceTB/SmolLM2-135M-Instruct}}
quantization: none  # int8 or nf4
mode: fast
prompt: facts  # paper, or the ablation compact
fallback: random  # for an answer that names no VM; a rule's name makes the agent a hybrid
device: auto
# For an endpoint, null is 400, or 25,000 for a model that reasons.
max_tokens: ${by_value:${.source},{openai:null,default:200}}
