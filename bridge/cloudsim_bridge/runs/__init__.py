"""Plays episodes with an agent, and keeps their results in folders."""
