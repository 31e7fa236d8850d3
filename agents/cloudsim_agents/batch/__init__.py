"""Schedulers for batches and workflows."""
