# Placement: the host in use that a VM fills best, or else the thriftiest one; no migrations.
_target_: cloudsim_agents.placement.best_fit.BestFit
name: best_fit
