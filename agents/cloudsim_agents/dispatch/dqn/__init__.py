"""The deep Q-network of the LarS paper, and a variant for any fleet size."""
