# GWA-T-12 Bitbrains: a folder of one CSV file per VM, or its archive.
_target_: cloudsim_bridge.traces.bitbrains.Bitbrains
name: bitbrains
path: ???
split: all
