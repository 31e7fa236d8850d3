# Needs no files. VM load like Bitbrains', requests like Azure's, or jobs drawn by the scenario.
_target_: cloudsim_bridge.traces.synthetic.Synthetic
name: synthetic
split: null  # all, train or test; null is train for training, and else all
vms: 600
intervals: 1152
seed: 0
requests_per_day: 8000  # for scenario replay, which draws a day from each seed
