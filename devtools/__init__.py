"""Development tools that do not ship: the scripted model, the demo, benchmarks and simulations."""
