"""Reading run folders of format 1 into today's types."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from rashomon.model.outputs import Outputs
from rashomon.verdict.diffs import files_in

_STALE_JUDGE = "The manual criteria changed after the judge answered."


def upgraded_manifest(old: dict[str, Any], run: Path) -> dict[str, Any]:
    """Format 1 left to `kind` what arms and settings now say."""
    kind, notices = old["kind"], old.get("notices", [])
    baseline, candidate = old["baseline"], old["candidate"]
    current = [notice for notice in notices if not notice.startswith(_STALE_JUDGE)]
    settings = {"margin": 0.3, "run_on": False, "sides_together": kind == "prompt"}
    return {
        **old,
        "format": 2,
        "study": kind if kind in ("blame", "triggers") else "compare",
        "noun": kind if kind in ("prompt", "file") else "skill",
        "revision": kind != "prompt" and bool(baseline.get("files")),
        "baseline": {**baseline, **_arm_fields(old, baseline, candidate)},
        "candidate": {**candidate, **_arm_fields(old, candidate, baseline)},
        "settings": {**old.get("settings", {}), **settings},
        "notices": current,
        "stale_judgments": current != notices,
        "format_1_pairs": sorted(path.parents[1].name for path in run.glob("pairs/*/candidate/trial.json")),
        **(_confirming_fields(old, run) if old.get("settings", {}).get("confirm") else {}),
    }


def _confirming_fields(old: dict[str, Any], run: Path) -> dict[str, Any]:
    """Format 1 confirmed in whole rounds of the tasks, so a round that it began has to be finished as one."""
    slots = max((int(path.name.split("-")[1]) for path in run.glob("pairs/test-[0-9]*-*")), default=0)
    return {"slots_in_rounds": slots + -slots % len(old["suite"]["tasks"])}


def _arm_fields(old: dict[str, Any], arm: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    name, files = old["subject"], arm.get("files", [])
    paths = [file["path"] for file in files]
    if old["kind"] == "prompt":
        theirs = {file["path"]: file for file in other.get("files", [])}
        return {"blind_paths": [file["path"] for file in files if theirs.get(file["path"], file) != file]}
    if not files:
        return {}
    if old["kind"] == "file":
        return {
            "parts": [{"kind": "file", "name": name, "path": name, "aliases": paths}],
            "blind_paths": paths,
            "blind_names": [path.rpartition("/")[2] for path in paths],
        }
    folder = f".claude/skills/{name}"
    return {
        "folder": folder,
        "parts": [{"kind": "skill", "name": name, "path": folder}],
        "blind_paths": [folder],
        "blind_names": [name],
        "withdrawn": [folder],
    }


def upgraded_trial(old: dict[str, Any]) -> dict[str, Any]:
    """Of all that the agent said, format 1 kept only the answer."""
    if old.get("messages") or not old.get("answer"):
        return old
    return {**old, "messages": [{"speaker": "agent", "text": old["answer"], "closing": True}]}


def outputs(diff: str) -> Outputs:
    """Format 1 had no outputs.json, so only the files in a trial's diff are known."""
    return Outputs(tuple(files_in(diff)))


def pause_cause(reason: str) -> str:
    """Format 1 stored only the sentence, which was one of three."""
    return "budget" if "budget" in reason else "rate-limit" if "rate limit" in reason else "billing"
