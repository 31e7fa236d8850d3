# Placement: overload forecast by local regression; moves the quickest VM.
defaults:
  - thr_mmt
  - _self_

name: lr_mmt
detector: lr
selector: mmt
parameter: ${by_scenario:{beloglazov:1.2,default:1.05}}
min_history: ${by_scenario:{beloglazov:10,default:3}}
fallback_threshold: ${by_scenario:{beloglazov:0.7,default:0.85}}
tune:
  parameter: [0.9, 1.0, 1.05, 1.1, 1.2, 1.3, 1.4]
  min_history: [3, 6]
  fallback_threshold: [0.85, 0.7, 0.95]
  tricube: [true, false]
