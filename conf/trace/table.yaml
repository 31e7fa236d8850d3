# Your own CSV, Excel or Parquet table, of VM load or of jobs.
_target_: cloudsim_bridge.traces.table.Table
name: table
path: ???
split: null  # all, train or test; null is train for training, and else all
member: null  # the file or sheet to read, in an archive or a workbook of several
layout: null  # long: a row for each VM and time; wide: a column for each VM
unit: null  # percent, unless hardly a value is above 1; then say which: percent or fraction
# For times with two readings: milliseconds, seconds, minutes, hours, days, steps, or a form like
# '%d/%m/%Y %H:%M'.
time_format: null
step_s: 300.0  # where time counts steps
# The file's own header for each column, or false to go without one that is optional.
columns:
  vm: null
  time: null
  cpu: null
  memory: null
  arrival_s: null
  length: null
  type: null
  deadline_s: null
