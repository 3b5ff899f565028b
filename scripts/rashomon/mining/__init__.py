"""Making a suite from a repository's history: find, validate, write the request, report."""
