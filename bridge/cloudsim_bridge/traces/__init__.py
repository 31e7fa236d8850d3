"""Readers and generators of VM load and of jobs."""
