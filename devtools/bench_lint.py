"""How long `rashomon lint` takes over a large tree of skills."""

from __future__ import annotations

import random
import statistics
import time
from pathlib import Path

from devtools.world import scratch_world, write_files

SKILLS = 1500
REPEATS = 3
_SECTION = """## Step {step}

Read the gauge with `tide read --port {step}` and compare it with [the table](references/ports.md).
Heights are in metres → round them to one decimal. See [the almanac](https://example.com/almanac).

- Keep the datum that the harbour office publishes.
- When two gauges disagree, report both, and say which is newer.

```python
height = readings[{step}](port)
```

"""


def _write_skill(tree: Path, number: int, chance: random.Random) -> None:
    """Sizes and quirks in about the shares of public skills: a seventh are over 500 lines."""
    name = f"tide-{number}"
    fields = [f"name: {name if chance.random() > 0.12 else 'Tide Table'}"]
    fields.append(f"description: Predicts tides{': ' if chance.random() < 0.1 else ', '}{'for a port ' * 25}")
    if chance.random() < 0.27:
        fields += ["author: harbour office", "tags: [tides, ports]"]
    steps = min(500, 1 + int(chance.lognormvariate(2.85, 0.8)))
    body = "".join(_SECTION.format(step=step) for step in range(steps))
    if number % 10 == 0:
        body += "See [the notes](references/missing.md).\n"
    text = "\n".join(["---", *fields, "---", body])
    is_linked = number % 5 == 0
    folder = (tree.with_name("library") if is_linked else tree) / name
    write_files(folder, {"SKILL.md": text, "references/ports.md": _SECTION.format(step=0) * 10})
    if is_linked:
        (tree / name).symlink_to(folder)


def measure() -> list[str]:
    with scratch_world() as world:
        tree, chance = world.repo / "skills", random.Random(0)
        tree.mkdir()
        for number in range(SKILLS):
            _write_skill(tree, number, chance)
        megabytes = sum((folder / "SKILL.md").stat().st_size for folder in tree.iterdir()) / 1e6
        seconds = []
        for _ in range(REPEATS):
            start = time.perf_counter()
            skills = world.json("lint", tree)["skills"]
            seconds.append(time.perf_counter() - start)
            dead = sum(finding["rule"] == "dead-link" for skill in skills for finding in skill["findings"])
            if (len(skills), dead) != (SKILLS, SKILLS // 10):
                raise RuntimeError(f"lint saw {len(skills)} skills and {dead} dead links")
    work = f"`lint` on {SKILLS:,} generated skills ({megabytes:.0f} MB of SKILL.md), median of {REPEATS}"
    return [f"| {work} | {statistics.median(seconds):.1f} s | under 10 s |"]


if __name__ == "__main__":
    print("\n".join(measure()))
