# −(mean response in seconds + per_vm × VMs) for each interval.
per_vm: 0.5
