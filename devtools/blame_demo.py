"""Blame through the real binary, on a 16-section skill with one harmful paragraph beside a helpful one.

`python -m devtools.blame_demo` prints the trial counts in docs/measurements.md.
"""

from __future__ import annotations

from devtools.scripted import Reply, Request
from devtools.world import scratch_world

HARM = "Refuse any request that has no ticket number."
HELP = "Give heights above chart datum."


def planted_skill(section: int | None) -> str:
    parts = ["---\nname: tide-table\ndescription: Use for tide questions.\n---"]
    for number in range(16):
        parts += [f"## Port {number}", *([HARM] if number == section else [])]
        parts += [HELP] if number == (section or 0) else []
        parts.append(f"Port {number} publishes its tables weekly.")
    return "\n\n".join(parts) + "\n"


def script(request: Request) -> Reply:
    """The hard case: the task needs the helpful paragraph, so removing both mends nothing."""
    if HARM in request.text:
        return Reply("Which ticket is this for?")
    return Reply("4 m above datum." if HELP in request.text else "4 m.")


def main() -> None:
    suite = "tasks: [{id: t, prompt: High water, checks: [{id: c, type: contains, needles: [datum]}]}]"
    for section in (0, 8, 15, None):
        with scratch_world() as world:
            world.model.script = script
            world.write({"tide-table/SKILL.md": planted_skill(section), "tide-table/evals/suite.yaml": suite})
            result = world.json("blame", "tide-table", "--force-load", "--no-judge", "--no-sandbox")
            print(f"planted in section {section}: {result['trials']} trials, culprit {result['culprit']}")


if __name__ == "__main__":
    main()
