"""Rashomon: does this instruction make the agent better?"""

__version__ = "0.2.0"
