"""A run's summary as text, Markdown, HTML or JSON."""
