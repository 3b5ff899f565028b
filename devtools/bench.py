"""`make bench`: the speed targets, measured side by side with the real binary and the scripted model.

`make bench ARGS="overhead rival"` runs only those parts.
"""

from __future__ import annotations

import json
import os
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Callable

from devtools import bench_lab, bench_lint, bench_sweep
from devtools.harbour import listed_skill, verdict
from devtools.scripted import Reply, Request, call, graded
from devtools.world import World, scratch_world, write_files
from rashomon.workspace.checkout import read_checkout
from rashomon.workspace.snapshot import take_snapshot
from rashomon.workspace.worktree import Worktree

_TASK = "When is high water?"
_SKILL = "---\nname: tides\ndescription: Use for tide questions.\n---\nGive heights above chart datum.\n"
_SUITE = json.dumps(
    {
        "tasks": [
            {"id": "t", "prompt": _TASK, "checks": [{"id": "c", "type": "contains", "needles": ["datum"]}]}
        ]
    }
)


def medians(*works: Callable[[], object], rounds: int = 5) -> list[float]:
    """The works take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in works]
    for _ in range(rounds):
        for own, work in zip(times, works):
            os.sync()  # or one work would pay for writing out the files of the one before
            began = time.perf_counter()
            work()
            own.append(time.perf_counter() - began)
    return [statistics.median(own) for own in times]


def _prepare(world: World, delay: float) -> None:
    """Every trial reads a file and answers, after loading the skill if it has one."""

    def script(request: Request) -> Reply:
        skill = listed_skill(request, "tide questions")
        steps = [call("Skill", skill=skill)] * bool(skill) + [call("Read", file_path="README.md")]
        steps.append(Reply("4 m above datum." if "chart datum" in request.text else "4 m."))
        if request.is_judge:
            steps = [verdict("tie", "variance", "Alike.")]
        elif "evaluation judge" in request.system:
            steps = [Reply("PASS")]
        reply = steps[request.step]
        return Reply(reply.text, reply.tool, reply.input, delay=delay)

    world.model.script = script
    world.model.grader = lambda request: replace(graded(), delay=delay)
    world.commit({"README.md": "Tides.", "tides/SKILL.md": _SKILL, "tides/evals/suite.yaml": _SUITE})


def _counting(world: World, trials: int, work: Callable[[], object]) -> Callable[[], None]:
    """A tool that failed fast must not look fast."""

    def checked() -> None:
        world.model.requests.clear()
        world.model.gradings.clear()
        work()
        done = [r for r in world.model.requests if r.calls and r.calls[-1]["name"] == "Read"]
        loaded = sum("chart datum" in request.text for request in done)
        if (len(done), loaded) != (trials, trials // 2):
            raise RuntimeError(f"expected {trials} trials, half with the skill; saw {len(done)} and {loaded}")
        if any("# Result A" in r.text for r in world.model.requests) and not world.model.gradings:
            raise RuntimeError("the judge was asked, and the grader was not")

    return checked


def overhead() -> list[str]:
    with scratch_world() as world:
        _prepare(world, delay=0)
        folders = [world.repo, world.folder / "with-skill"]
        write_files(folders[1], {".claude/skills/tides/SKILL.md": _SKILL, "README.md": "Tides."})
        world.git("init", "-q", cwd=folders[1])
        argv = ["claude", "-p", "--output-format", "stream-json", "--verbose", "--allowedTools=Skill"]
        argv += ["--setting-sources", "project", "--strict-mcp-config", "--no-session-persistence"]

        def bare() -> None:
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(lambda folder: world.run(*argv, cwd=folder, stdin=_TASK), folders * 9))

        def evaluate() -> None:
            world.json("skill", "tides", "--pairs", 9, "--no-judge", "--no-sandbox")

        base, ours = medians(_counting(world, 18, bare), _counting(world, 18, evaluate))
    measured = f"{ours:.2f} s against {base:.2f} s: {ours - base:.2f} s more, ratio {ours / base:.2f}"
    return [f"| 18 trials, 4 at a time, beside bare `claude -p` | {measured} | at most 2.3 s more |"]


def rival() -> list[str]:
    with scratch_world() as world:
        _prepare(world, delay=2)
        plugin = world.folder / "plugin"
        files = {".claude-plugin/plugin.json": '{"name": "p"}', "skills/tides/SKILL.md": _SKILL}
        files["evals/t/prompt.md"] = f"---\nallowed_tools: [Read, Skill]\n---\n{_TASK}\n"
        files["evals/t/graders/datum.md"] = "---\ntype: llm\n---\nThe height names its datum.\n"
        write_files(plugin, files)
        theirs = ("claude", "plugin", "eval", ".", "--no-publish", "--trust-plugin")
        works = (
            lambda: world.json("skill", "tides"),
            lambda: world.run(*theirs, "-j", 4, cwd=plugin),
            lambda: world.run(*theirs, cwd=plugin),
        )
        ours, four, default = medians(*(_counting(world, 6, work) for work in works), rounds=3)
    return [
        f"| 3 pairs beside `claude plugin eval`, {name} | {ours:.1f} s against {other:.1f} s: "
        f"{ours / other:.2f} | at most {target} |"
        for name, other, target in (("4 jobs each", four, 0.8), ("each tool's defaults", default, 0.3))
    ]


def _worktree_times(files: int, rounds: int) -> list[float]:
    with scratch_world() as world:
        world.git("config", "gc.auto", "0")
        world.commit({f"d{n // 100}/f{n}.py": f"value = {n}\n" * 20 for n in range(files)})
        world.git("gc", "-q")
        objects = world.tmp / "run" / "objects"
        snapshot = take_snapshot(read_checkout(world.repo), objects, history=False)
        places = (Path(world.tmp, str(number)) for number in range(2 * rounds))

        def prepare() -> None:
            worktree = Worktree(next(places), snapshot)
            worktree.check_out(objects, [(".claude/skills/tides/SKILL.md", _SKILL.encode(), False)])
            worktree.hand_over(sandboxed=True)

        return medians(
            lambda: world.git("worktree", "add", "-q", "--detach", next(places)), prepare, rounds=rounds
        )


def worktrees() -> list[str]:
    (plain, ours), (plain_larger, larger) = _worktree_times(20_000, 7), _worktree_times(200_000, 3)
    return [
        f"| Preparing a trial, 20,000 files, beside `git worktree add` | {ours:.2f} s against {plain:.2f} s: "
        f"{ours / plain:.2f} | at most 1.3 |",
        f"| The same with 200,000 files | {larger:.1f} s against {plain_larger:.1f} s: {larger / ours:.1f} "
        f"times as long, and git {plain_larger / plain:.1f} times | about 10 times |",
    ]


def commands() -> list[str]:
    with scratch_world() as world:
        _prepare(world, delay=0)
        if world.json("skill", "tides", "--pairs", 30, "--no-sandbox")["pairs"]["valid"] != 30:
            raise RuntimeError("the run to be timed did not get its 30 pairs")
        rescore, report, usage = medians(
            lambda: world.rashomon("rescore", "latest").check_returncode(),
            lambda: world.rashomon("report", "latest", "--format", "html").check_returncode(),
            lambda: world.rashomon("--help").check_returncode(),
        )
    return [
        f"| `rescore` on 30 pairs | {rescore:.2f} s | under 1 s |",
        f"| `report --format html` on 30 pairs | {report:.2f} s | under 1 s |",
        f"| `--help` | {usage:.3f} s | under 0.15 s |",
    ]


def main() -> None:
    parts = {part.__name__: part for part in (overhead, rival, worktrees, commands)}
    parts.update(lint=bench_lint.measure, lab=bench_lab.measure, sweep=bench_sweep.measure)
    print("| Work | Measured | Target |\n|---|---|---|")
    for name in sys.argv[1:] or parts:
        print("\n".join(parts[name]()), flush=True)


if __name__ == "__main__":
    main()
