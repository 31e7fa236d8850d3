# DLSF: imitation alone.
defaults:
  - placement
  - _self_

_target_: cloudsim_agents.placement.neural.recipe.PlacementRecipe
network: {width: 128}
warm_start_share: 1.0
