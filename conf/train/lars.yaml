# The LarS pipeline, at a size that a CPU can train.
defaults:
  - dqn_shared@dqn
  - /endpoint@teacher.openai: openai
  - _self_

_target_: cloudsim_agents.dispatch.lars.pipeline.LarsRecipe
stages: [dqn, dataset, finetune, evaluate]

# CPU and I/O VMs. The test fleets (4+4, 5+6, 10+10 and 20+20) are not among them.
fleets: [[2, 3], [3, 3], [4, 3], [4, 5], [6, 4], [5, 7], [7, 7], [9, 7], [11, 13], [19, 17]]
dqn:
  rounds: 60
  validations: 1
  greedy_step: 0.002

teacher:
  name: rules  # openai or local
  rule: cheapest_on_time
  model: ${by_value:${.name},{openai:gpt-4o,default:HuggingFaceTB/SmolLM2-360M-Instruct}}
  max_tokens: null  # agent.max_tokens for a local model; for an endpoint, as for agent=llm
  steps: 800  # on the smallest fleet, and fewer in proportion on the larger ones
  envs: 8
  identical_vms_agree: false  # true counts identical VMs in the same state as one
prompt: compact  # or paper
dataset: null  # another training's folder, whose dataset then replaces the first two stages

model: HuggingFaceTB/SmolLM2-135M-Instruct
quantization: none  # int8 or nf4
device: auto
threads: null  # all cores
finetune:
  lora: {r: 8, alpha: 16, dropout: 0.05, modules: [q_proj, v_proj]}
  epochs: 1
  batch_size: 8
  micro_batch_size: 8
  learning_rate: 0.003
  anneal: true
  validation_share: 0.05
  reasoning_share: 0.15  # the other samples carry the choice alone
  snapshots: [500, 1000, 2000]

evaluate:
  seeds: 5
  jobs: 1000  # over all seeds
  other_vms: [8, 20, 40]
  other_jobs: 300
  explained_jobs: 100
