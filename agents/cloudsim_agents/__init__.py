"""The schedulers that ship with cloudsim-bridge, and their training."""
