"""Other tools' suite formats."""
