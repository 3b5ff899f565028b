"""Every suite format, and mining tasks from history."""
