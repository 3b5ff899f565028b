"""What every form of report says, as plain text."""
