# GWA-T-12 Bitbrains or GWA-T-13 Materna: a folder of one table for each VM, or its archive.
_target_: cloudsim_bridge.traces.bitbrains.Bitbrains
name: bitbrains
path: ???
split: null  # all, train or test; null is train for training, and else test
month: null  # the folder to read, where there are several; null is the earliest
time_format: null  # for dates with two readings: a form like '%d/%m/%Y %H:%M'
columns: {time: null, cores: null, cpu: null, memory_provisioned: null, memory_used: null}
