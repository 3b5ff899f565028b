"""One trial, from its worktree to its record."""
