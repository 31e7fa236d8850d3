"""The schedulers that ship with cloudsim-bridge, and their training."""

# These agents name all that they read, by `checksum` and `provenance`, so nobody need watch them.
__declares_inputs__ = True
