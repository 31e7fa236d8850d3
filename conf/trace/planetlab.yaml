# PlanetLab or Google VMs: a file for each VM, in a folder, a folder of days, or an archive.
_target_: cloudsim_bridge.traces.planetlab.PlanetLab
name: planetlab
path: ???
split: null  # all, train or test; null is train for training, and else all
day: null  # the earliest
unit: null  # percent, unless hardly a value is above 1; then say which: percent or fraction
step_s: 300.0  # from one line to the next
