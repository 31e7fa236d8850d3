# Jobs in the Standard Workload Format, scaled to the scenario's load.
_target_: cloudsim_bridge.traces.swf.Swf
name: swf
path: ???
split: null  # all, train or test; null is train for training, and else all
member: null  # the file to read, in an archive of several
deadline_factor: 1.25
