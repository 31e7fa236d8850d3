# Autoscaling: requests that rise and fall, on up to 16 VMs.
defaults:
  - override /reward@_global_.reward: autoscaling
  - override /agent@_global_.agent: proportional
  - _self_

_target_: cloudsim_autoscaling.settings.Autoscaling
name: autoscaling
intervals: 24
max_vms: 16
mean_requests: 20.0
