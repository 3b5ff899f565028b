"""One module per subcommand. Only this layer prints or chooses an exit code."""
