"""Schedulers for single-job dispatch."""
