"""What Rashomon keeps on disk: run folders, drafts and the knowledge base."""
