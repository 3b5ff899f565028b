"""The nouns: arm, task, check, trial, pair and manifest. Nothing here reads or writes."""
