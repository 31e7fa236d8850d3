# Azure's public VM traces: vmtable, or a folder with it and any files of vm_cpu_readings.
_target_: cloudsim_bridge.traces.request_sources.Azure
name: azure
path: ???
split: null  # all, train (the earlier half) or test; null is train for training, and else all
days: null  # only the first so many
subscription_share: 1.0  # only the VMs of this share of the subscriptions
readings: true  # false keeps each VM at its mean CPU
