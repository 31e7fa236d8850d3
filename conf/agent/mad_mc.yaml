# Placement: a threshold set by the load's median absolute deviation; moves the most correlated VM.
defaults:
  - thr_mmt
  - _self_

name: mad_mc
detector: mad
selector: mc
parameter: 2.5
min_history: ${by_scenario:{beloglazov:12,default:3}}
fallback_threshold: ${by_scenario:{beloglazov:0.7,default:0.85}}
tune:
  parameter: [0.5, 1.0, 1.5, 2.5, 4.0, 6.0]
  min_history: [3, 6]
  fallback_threshold: [0.85, 0.7, 0.95]
