# Model: decides nothing, so that an attached model runs as it was written.
_target_: cloudsim_agents.as_written.AsWritten
name: as_written
