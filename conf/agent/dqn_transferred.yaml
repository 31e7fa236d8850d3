# Dispatch: the 11-VM dqn on the first 11 VMs of any fleet, as in the LarS paper's Figure 6.
_target_: cloudsim_agents.dispatch.dqn.transfer.Transferred
name: dqn_transferred
checkpoint: shipped:dqn
