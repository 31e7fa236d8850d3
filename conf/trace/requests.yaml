# Your own table of VM requests: vm, created_s, deleted_s, cores and memory_gb.
_target_: cloudsim_bridge.traces.request_sources.RequestTable
name: requests
path: ???
split: null  # all, train (the earlier half) or test; null is train for training, and else all
member: null  # the file or sheet to read, in an archive or a workbook of several
time_format: null  # as for trace=table
step_s: 300.0
# The file's own header for each column, or false to go without batch.
columns:
  vm: null
  created_s: null
  deleted_s: null
  cores: null
  memory_gb: null
  batch: null
