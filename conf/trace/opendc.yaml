# A workload of OpenDC: a folder with tasks.parquet and fragments.parquet.
_target_: cloudsim_bridge.traces.request_sources.OpenDc
name: opendc
path: ???
split: null  # all, train (the earlier half) or test; null is train for training, and else all
workload: null  # the folder to read, in an archive of several
