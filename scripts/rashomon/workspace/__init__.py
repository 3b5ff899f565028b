"""From the user's checkout to a snapshot, and from that to a trial's worktree."""
