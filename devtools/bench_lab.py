"""How long prompt-lab takes to score and compare a large workspace."""

from __future__ import annotations

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from devtools.world import ROOT, write_files

RUNS = 3
VARIANTS = ("A", "B")
WORDS = [f"term{number}" for number in range(400)]


def build(folder: Path, fixtures: int) -> None:
    """20 criteria (10 contains, 8 regex, 2 manual), 2 properties a fixture, and outputs of 1.6 KB."""
    chance = random.Random(0)
    criteria: list[Mapping[str, object]] = [
        *({"type": "contains", "needles": chance.sample(WORDS, 2)} for _ in range(10)),
        *({"type": "regex", "patterns": [rf"{word}\s+term\d+"]} for word in chance.sample(WORDS, 8)),
        *({"type": "manual", "description": f"Is {word}."} for word in ("polite", "correct")),
    ]
    names = [f"fixture-{number}" for number in range(fixtures)]
    cases = [
        {
            "id": name,
            "input": "Reply.",
            "expected_properties": [f"contains {chance.choice(WORDS)}", "no TODO"],
        }
        for name in names
    ]
    rubric = {"criteria": [{"id": f"c{index}", **entry} for index, entry in enumerate(criteria)]}
    write_files(folder, {"rubric.json": json.dumps(rubric), "fixtures.json": json.dumps(cases)})
    runs = [(variant, run) for variant in VARIANTS for run in range(1, RUNS + 1)]
    log = json.dumps([{"variant": variant, "run": run} for variant, run in runs])
    for name in names:
        outputs = {f"{variant}-run{run}.txt": " ".join(chance.choices(WORDS, k=200)) for variant, run in runs}
        write_files(folder / "W" / name, {**outputs, "runs.json": log})


def seconds(folder: Path, *step: str) -> float:
    script = [sys.executable, "-S", str(ROOT / "scripts" / "score_outputs.py")]
    shared = ["--rubric", "rubric.json", "--out-dir", "W", "--variants", *VARIANTS]
    start = time.perf_counter()
    subprocess.run([*script, *shared, *step], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def timings(fixtures: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder, fixtures)
        scoring = seconds(folder, "--fixture", "fixtures.json", "--runs-per", str(RUNS))
        return scoring, seconds(folder, "--aggregate")


def measure() -> list[str]:
    (small, small_comparison), (large, large_comparison) = timings(1_000), timings(10_000)
    return [
        f"| prompt-lab: score 1,000 fixtures, 2 variants, 3 runs, 20 criteria | {small:.1f} s | under 10 s |",
        f"| prompt-lab: score 10,000 fixtures | {large:.1f} s, {large / small:.1f} times as long "
        "| about 10 times |",
        f"| prompt-lab: aggregate 1,000 and 10,000 fixtures | {small_comparison:.1f} s and "
        f"{large_comparison:.1f} s | none |",
    ]


if __name__ == "__main__":
    print("\n".join(measure()))
