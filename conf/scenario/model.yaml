# Your own CloudSim Plus model: scenario=FILE.java, a class path, or one that you start beside serve.
defaults:
  - override /reward@_global_.reward: model
  - override /agent@_global_.agent: as_written
  - _self_

_target_: cloudsim_bridge.environments.model.settings.ModelScenario
name: model

file: null  # a source file, which is compiled with those beside it that it uses
classpath: null  # folders and jars, as a list or as java takes them
main: null  # the class to run; by default that of the file
args: []  # for its main method

decision: null  # for an agent that names none: placement, dispatch, or a question of the model's
vms: null  # the rows of the table of VMs, where the model adds VMs as it runs
interval_s: 300.0  # between the decisions on migration
migrations: true  # false lets a placement agent place new VMs alone
deadline_s: null  # for each cloudlet, from its arrival, where the model gives none
