"""Schedulers for VM placement."""
