"""Turns a scenario, a trace and a seed into what the simulator is sent."""
