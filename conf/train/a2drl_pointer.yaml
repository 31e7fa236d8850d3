# The pointer agent: imitation, and then PPO.
defaults:
  - ppo
  - _self_

network: {width: 32, heads: 4, conditioned: true}
embedding_rate_share: 1.0
