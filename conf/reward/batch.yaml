# What the reward loses for each unit.
makespan: 1.0  # a second
cost: 0.0  # a dollar
energy: 0.0  # a kWh
lateness: 0.0  # a second by which a task misses its deadline
