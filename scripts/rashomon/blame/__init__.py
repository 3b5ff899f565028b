"""Which paragraph does the harm."""
