"""Which skills and sections can go."""
