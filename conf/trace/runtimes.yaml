# Independent tasks: a table with a column task, and one of seconds for each VM.
_target_: cloudsim_bridge.traces.task_sources.RunTimes
name: runtimes
path: ???
split: all
member: null  # the file or sheet to read, in an archive or a workbook of several
