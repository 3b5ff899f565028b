"""Each study's section of the report."""
