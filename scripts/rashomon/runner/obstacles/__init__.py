"""Obstacles: ways in which our set-up, and not the instruction, may have decided a trial.

Two kinds always count, because an arm was not what it was meant to be:

- `handicaps` are known before a trial starts, from its arm and its task.
- `broken_parts` show while it runs: a hook, a server or an inline command did not start.

The third kind counts only if the task needed the thing, which the grader decides:

- `lacks` lists what trials are without, such as the network, and words the remedy for each.
- `refusals` are the signs that an agent ran into one of those. They count where the grader has not answered.
"""
