# Needs no files. VM load with the statistics of Bitbrains, or jobs drawn by the scenario.
_target_: cloudsim_bridge.traces.synthetic.Synthetic
name: synthetic
split: null  # all, train or test; null is train for training, and else all
vms: 600
intervals: 1152
seed: 0
