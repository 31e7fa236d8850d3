# Dispatch: bursts of heavy-tailed jobs at high load, each with its own deadline.
defaults:
  - lars
  - _self_

name: lars_bursty

jobs_per_s_per_11_vms: 36.0
# Bursts and lulls last for exponential times; the mean rate stays as set above.
bursts: {rate_ratio: 3.0, burst_s: 2.0, lull_s: 6.0}
length: {distribution: lognormal, mean: 200.0, std: 260.0}
deadline: {fixed_s: 0.1, min_factor: 1.5, max_factor: 3.0}
