# The settings that every recipe shares.
cpu_minutes: 2.0  # of the training process, over all its threads
rounds: null  # a budget in rounds, in place of time, gives the same weights for the same seed
validations: 10
validation_episodes: 8
convergence_tolerance: 0.005  # ε of the A2-DRL paper's Table 4, as a share of the reward
device: auto
threads: 1  # null: all cores, which only networks wider than ours can use
start_from: null  # a checkpoint, whose network then replaces train.network
