# The paper's set-up. It needs an OpenAI key and a large GPU, and we have not run it.
defaults:
  - lars
  - dqn_paper@dqn
  - _self_

# The paper plots its ten fleets, and does not list them.
fleets: [[2, 3], [3, 3], [4, 3], [4, 5], [6, 4], [5, 7], [7, 7], [9, 7], [11, 13], [19, 17]]
variety: null
judge: dense
dqn:
  rounds: 800  # 8,000 jobs
  validations: 1
  envs: 1
  greedy_step: 0.003
  reward_offset: 0.0
teacher:
  name: openai
  steps: 1200
  envs: 8
  identical_vms_agree: false
prompt: paper
model: meta-llama/Llama-2-13b-hf
quantization: int8
finetune:
  lora: {r: 8, alpha: 16, dropout: 0.05, modules: [q_proj, v_proj]}
  epochs: 30
  max_samples: null
  batch_size: 128
  micro_batch_size: 4
  learning_rate: 0.0003
  anneal: false
  validation_share: 0.05
  reasoning_share: 1.0
  bare_choice: false
  twins_count: false
  snapshots: []
evaluate:
  mode: explain
  unseen_tiers: []
