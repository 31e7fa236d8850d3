# Placement: thr_mmt, with each watt counted by its site's carbon intensity.
_target_: cloudsim_agents.placement.classic.greenest.Greenest
name: greenest
threshold: 0.95
preference: 1.0  # the power to which the intensity is raised
tune:
  threshold: [0.75, 0.85, 0.95]
  preference: [1.0, 3.0, 10.0]
