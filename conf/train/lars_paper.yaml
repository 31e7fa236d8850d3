# The paper's set-up. It needs an OpenAI key and a large GPU, and we have not run it.
defaults:
  - lars
  - _self_

teacher:
  name: openai
  steps: 1200
prompt: paper
model: meta-llama/Llama-2-13b-hf
quantization: int8
finetune:
  epochs: 30
  batch_size: 128
  micro_batch_size: 4
  learning_rate: 0.0003
  anneal: false
  reasoning_share: 1.0
  snapshots: []
