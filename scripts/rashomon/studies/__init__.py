"""What to run next and what it shows, as pure functions of what a run has done."""
