# PlanetLab: one day's folder, a folder of days, or its archive.
_target_: cloudsim_bridge.traces.planetlab.PlanetLab
name: planetlab
path: ???
split: all
day: null  # the earliest
