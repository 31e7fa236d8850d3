# The LarS pipeline, at a size that a CPU can train.
defaults:
  - dqn_shared@dqn
  - /endpoint@teacher.openai: openai
  - _self_

_target_: cloudsim_agents.dispatch.lars.pipeline.LarsRecipe
stages: [dqn, dataset, finetune, evaluate]

# CPU and I/O VMs. The test fleets (4+4, 5+6, 10+10 and 20+20) are not among them.
fleets: [[2, 2], [2, 3], [3, 2], [2, 4], [3, 3], [4, 3], [4, 5], [6, 4], [6, 8], [14, 12]]
# What each batch of episodes draws anew. null keeps to the scenario.
variety:
  share: 0.75  # the rest keep the scenario's tiers, lengths and deadline
  jobs: 16
  price: [0.5, 16.0]
  speed: [0.8, 1.7]
  length_factor: [0.7, 1.4]
  deadline_factor: [0.9, 1.5]
  load_factor: [0.8, 1.5]
# Under the scenario's usual reward a DQN prefers fast VMs to cheap ones, and so biases the data.
judge_reward: {form: equation_13}
judge: shared  # or dense, the paper's kind of network
dqn:
  rounds: 100
  validations: 1
  envs: 32
  greedy_step: 0.002
  reward_offset: 2.7

teacher:
  name: rules  # openai or local
  rule: cheapest_on_time
  model: ${by_value:${.name},{openai:gpt-4o,default:HuggingFaceTB/SmolLM2-1.7B-Instruct}}
  max_tokens: null  # agent.max_tokens for a local model; for an endpoint, as for agent=llm
  steps: 2400  # on the smallest fleet, and fewer in proportion on the larger ones
  envs: 1
  identical_vms_agree: true  # counts identical VMs in the same state as one
prompt: facts  # paper, or the ablation compact
dataset: null  # another training's folder, whose dataset then replaces the first two stages

model: HuggingFaceTB/SmolLM2-135M-Instruct
start_from: null  # an adapter of that model, to train on
quantization: int8  # none or nf4
device: auto
threads: null  # all cores
finetune:
  lora: {r: 8, alpha: 16, dropout: 0.0, modules: [q_proj, k_proj, v_proj, o_proj, up_proj, down_proj]}
  epochs: 1
  max_samples: 7000  # over all epochs
  batch_size: 8
  micro_batch_size: 8
  learning_rate: 0.0012
  anneal: true
  validation_share: 0.02
  reasoning_share: 0.5  # the other samples carry the choice alone
  bare_choice: true  # those with reasoning also teach the choice alone
  twins_count: true  # a VM with the same facts as the teacher's is as right an answer
  snapshots: [1000, 2000, 4700]

evaluate:
  mode: fast
  seeds: 10
  jobs: 5000  # over all seeds
  other_vms: [8, 20, 40]
  other_jobs: 1000
  explained_jobs: 200
  snapshot_jobs: 200
  # Training never draws any of these prices or speeds.
  unseen_tiers:
    - {price: 3.0, speed: 0.95}
    - {price: 7.0, speed: 1.3}
    - {price: 3.0, speed: 0.95}
    - {price: 12.0, speed: 1.5}
    - {price: 3.0, speed: 0.95}
    - {price: 7.0, speed: 1.3}
