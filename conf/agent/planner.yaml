# Placement: forecasts demand, and searches for the best expected reward.
_target_: cloudsim_agents.placement.planner.agent.Planner
name: planner
# Trials of a VM on a host, for each VM and decision. Small hosts need fewer.
effort: ${by_scenario:{beloglazov:500,replay:20,sites:1000,default:2500}}
risk: 1.0  # multiplies the deviation of each forecast
horizon: ${by_scenario:{replay:4.0,default:1.0}}  # the intervals over which a move, or waking a host, may pay for itself
move_penalty_w: 0.0  # on top of what the reward charges for a move
standby: 0.0  # where hosts take time to boot: spare RAM above the mean arrivals, in deviations
tune:
  risk: [1.0, 0.7, 1.4]
  horizon: ${by_scenario:{replay:[2.0,4.0,8.0],default:[1.0,0.7,1.5]}}
