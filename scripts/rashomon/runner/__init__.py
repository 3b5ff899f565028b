"""Runs arms on tasks: one trial, one judgment, the budget and the loop. It knows no subject or study."""
