"""Git, Claude Code, commands and timed patterns: the only layer that starts a process."""
