# A workflow, as a Pegasus DAX or in WfFormat.
_target_: cloudsim_bridge.traces.task_sources.Workflow
name: workflow
path: ???
split: all
member: null  # the file to read, in an archive of several
runtimes: null  # a table as for trace=runtimes, in place of the workflow's own times
clip_negative: false  # count a negative run time or file size as 0, not refuse it
