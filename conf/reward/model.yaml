# For a model with no reward of its own: −Σ weight × ln(1 + quantity), so that a percent of each
# is worth its weight, less `unfinished` × the share of cloudlets that never ended.
response: 1.0  # mean, in s
makespan: 0.0  # s
energy: 1.0  # J
cost: 0.0
unfinished: 100.0
