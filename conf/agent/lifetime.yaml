# Placement: learns lifetimes as it goes, and puts VMs that will stay together; no migrations.
_target_: cloudsim_agents.placement.lifetime.agent.Lifetime
name: lifetime
prior_vms: 3.0  # how many departures a class needs before its own rates count for half
patience: 0.5  # a horizon counts as its length to this power
independence: 0.1  # of the VMs of one batch, from 0 to 1
company: 1.0  # the weight of a host's expected load, beside the chance that it is on anyway
thrift: 5.0  # and of its watts for a MIPS, against those of the usual host
tune:
  thrift: [0.0, 1.0, 5.0]
  company: [0.3, 1.0, 3.0]
