"""Readers for what users bring: skills, suites and other tools' formats."""
