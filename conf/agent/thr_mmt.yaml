# Placement: a fixed overload threshold; moves the VM that is quickest to migrate.
_target_: cloudsim_agents.placement.classic.agent.Consolidation
name: thr_mmt
detector: thr  # thr, iqr, mad, lr or lrr
selector: mmt  # mmt, mc, mu or rs
# The published values on scenario beloglazov, and tuned ones elsewhere.
parameter: ${by_scenario:{beloglazov:0.8,replay:0.75,default:0.85}}
# Until a host has this many intervals of history, an adaptive detector uses the threshold.
min_history: 12
fallback_threshold: 0.7
tricube: true  # false fits LR by plain least squares
tune:
  parameter: [0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 1.0]
