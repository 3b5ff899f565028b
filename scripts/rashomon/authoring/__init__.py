"""Lint, review, drafts and the knowledge base."""
