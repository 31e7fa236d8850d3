# Batch: tasks that wait for each other's data.
defaults:
  - batch
  - _self_

name: workflow
layers:
  width: 20  # tasks, on average
  max_parents: 3
  data_mb: 400.0  # on an edge, on average
