"""Gymnasium environments: the same stream, with control turned over to the caller."""
