# Autoscaling: a VM for every few requests.
_target_: cloudsim_autoscaling.agent.Proportional
name: proportional
requests_per_vm: 2.0
