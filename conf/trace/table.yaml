# Your own CSV or Parquet table, of VM load or of jobs.
_target_: cloudsim_bridge.traces.table.Table
name: table
path: ???
split: all
unit: null  # percent, unless no value is above 1; then say which: percent or fraction
time_format: null  # for times with two readings: seconds, days, or a form like '%d/%m/%Y %H:%M'
