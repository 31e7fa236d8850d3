# The pod list of Alibaba's cluster trace of 2023.
_target_: cloudsim_bridge.traces.request_sources.Alibaba
name: alibaba
path: ???
split: null  # all, train (the earlier half) or test; null is train for training, and else all
member: null  # the file to read, where there are several pod lists
