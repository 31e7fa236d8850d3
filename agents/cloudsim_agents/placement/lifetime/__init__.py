"""Placement by lifetimes that are learned during the episode, in the manner of LAVA."""
