"""Reading suites, in Rashomon's format and in other tools'."""
