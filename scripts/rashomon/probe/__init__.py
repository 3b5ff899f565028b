"""Probe: tasks in which an instruction's rules arise, and which of those rules the agent needs."""
