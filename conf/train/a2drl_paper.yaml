# A2-DRL as in the paper's Table 3: from scratch, with Adam at 1e-5 and a batch of 1.
defaults:
  - a2drl
  - _self_

network: {width: 128, in_turn: false, intervals_a_step: 1, softmax_head: true, conditioned: false}
warm_start_share: 0.0
exploration: {envs: 1, copies: 1, steps: 1, temperature: 1.0}
batch_size: 1
learning_rate: 1.0e-5
embedding_rate_share: 1.0
embedding_update_share: 1.0
anneal: false
