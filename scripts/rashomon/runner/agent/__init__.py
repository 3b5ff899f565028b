"""Driving Claude Code: one paid call at a time."""
