# Placement: the first host with room, and no migrations.
_target_: cloudsim_agents.placement.first_fit.FirstFit
name: first_fit
