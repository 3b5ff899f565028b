"""The engine: arms, trials, the pair loop, judging, triggers and blame."""
