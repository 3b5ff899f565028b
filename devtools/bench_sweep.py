"""How long `rashomon sweep --dry-run` takes over a large marketplace."""

from __future__ import annotations

import statistics
import time

from devtools.world import World, scratch_world

SKILLS = 800
_STEP = "## Step {0}\n\nRead gauge {0}, and give its height in metres above chart datum.\n\n"
_TASK = """\
  - id: port-{0}
    prompt: When is high water at port {0}?
    checks: [{{id: datum, type: contains, needles: [datum]}}]
"""


def _marketplace(skills: int, version: int) -> dict[str, str]:
    """Half of the skills are in one plugin, and the rest in plugins of five. Version 2 bumps every version
    number, and edits each tenth skill."""
    files = {}
    for number in range(skills):
        plugin = "plugins/large" if number % 2 else f"plugins/small-{number // 10}"
        folder, name = f"{plugin}/skills/tide-{number}", plugin.partition("/")[2]
        steps = 100 + (version if number % 10 == 1 else 0)
        front = f"name: tide-{number}\ndescription: Predicts tides.\nmetadata:\n  version: 1.{version}.0"
        files[f"{plugin}/.claude-plugin/plugin.json"] = f'{{"name": "{name}", "version": "1.{version}.0"}}'
        files[f"{folder}/SKILL.md"] = f"---\n{front}\n---\n{''.join(map(_STEP.format, range(steps)))}"
        files[f"{folder}/references/ports.md"] = _STEP.format(number) * 20
        files[f"{folder}/evals/suite.yaml"] = f"tasks:\n{''.join(map(_TASK.format, range(5)))}"
    return files


def _seconds(world: World, repeats: int, planned: int, *options: str) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        plan = world.json("sweep", "--dry-run", *options)
        times.append(time.perf_counter() - start)
        if (found := sum(len(job["paths"]) for job in plan["jobs"])) != planned:
            raise RuntimeError(f"the sweep planned {found} skills, not {planned}")
    return statistics.median(times)


def measure() -> list[str]:
    whole, changed = [], []
    for skills, repeats in ((SKILLS, 3), (10 * SKILLS, 1)):
        with scratch_world() as world:
            world.git("config", "gc.auto", "0")
            for version in (1, 2):
                world.commit(_marketplace(skills, version))
            whole.append(_seconds(world, repeats, skills))
            changed.append(_seconds(world, repeats, skills // 10, "--changed", "HEAD^"))
    return [
        f"| `sweep --dry-run{option}` on {SKILLS} and {10 * SKILLS:,} skills | {few:.1f} s and {many:.1f} s: "
        f"{many / few:.1f} times | under 10 s; about 10 times |"
        for option, (few, many) in (("", whole), (" --changed", changed))
    ]


if __name__ == "__main__":
    print("\n".join(measure()))
