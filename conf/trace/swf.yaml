# Jobs in the Standard Workload Format, plain or gzipped, scaled to the scenario's load.
_target_: cloudsim_bridge.traces.swf.Swf
name: swf
path: ???
split: all
deadline_factor: 1.25
