"""Processes, locks, scratch space and secrets."""
