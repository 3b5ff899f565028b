"""Reading skills, plugins and Markdown as Claude Code reads them."""
