# Placement: a threshold set by the load's interquartile range; moves the quickest VM.
defaults:
  - thr_mmt
  - _self_

name: iqr_mmt
detector: iqr
selector: mmt
parameter: ${by_scenario:{beloglazov:1.5,default:0.25}}
min_history: ${by_scenario:{beloglazov:12,default:6}}
fallback_threshold: ${by_scenario:{beloglazov:0.7,default:0.85}}
tune:
  parameter: [0.25, 0.5, 1.0, 1.5, 2.0, 3.0]
  min_history: [3, 6]
  fallback_threshold: [0.85, 0.7, 0.95]
