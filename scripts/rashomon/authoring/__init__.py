"""Reading, linting, grading, drafting and installing skills, and the knowledge base."""
