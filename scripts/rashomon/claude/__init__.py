"""The Claude Code binary: starting it, confining it and reading its events."""
