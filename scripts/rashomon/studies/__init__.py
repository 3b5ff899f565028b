"""What to run next and what it shows, as pure functions of the pairs so far."""
