# The pointer agent: imitation, and then PPO.
defaults:
  - ppo
  - _self_

network: {width: 32, actor_width: 32, heads: 4}
exploration: {envs: 32, steps: 16}
embedding_rate_share: 1.0
cpu_minutes: 10.0
