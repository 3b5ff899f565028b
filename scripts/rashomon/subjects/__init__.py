"""What the user named, as two arms."""
