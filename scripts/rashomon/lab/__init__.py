"""prompt-lab: its files and its front end. Standard library only."""
