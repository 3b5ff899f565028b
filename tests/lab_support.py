"""A prompt-lab workspace that tests drive through the command line, in process."""

import io
import json
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass

from devtools.world import write_files
from rashomon.lab.cli import main


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def verdict(self):
        return next(line for line in self.out.splitlines() if line.startswith("Verdict"))


def run(*words):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        code = main([str(word) for word in words])
    return Done(code, out.getvalue(), err.getvalue())


def contains(word, weight=1):
    return {"id": word, "type": "contains", "needles": [word], "weight": weight}


def regex(name, *patterns, weight=1):
    return {"id": name, "type": "regex", "patterns": patterns, "weight": weight}


def manual(name, weight=1, description="Is polite."):
    return {"id": name, "type": "manual", "description": description, "weight": weight}


class Lab:
    def __init__(self, folder, criteria, outputs, properties=None):
        """`outputs` maps "fixture/variant-runN" to its text, and names the fixtures."""
        self.rubric, self.fixtures, self.root = folder / "rubric.json", folder / "fixtures.json", folder / "W"
        self.write(outputs)
        self.set_rubric(criteria)
        self.set_fixtures({name.split("/")[0]: [] for name in outputs} | (properties or {}))

    def write(self, outputs):
        write_files(self.root, {f"{name}.txt": text for name, text in outputs.items()})

    def set_rubric(self, criteria):
        self.rubric.write_text(json.dumps({"criteria": criteria}))

    def set_fixtures(self, properties):
        entries = [{"id": name, "input": "Go.", "expected_properties": p} for name, p in properties.items()]
        self.fixtures.write_text(json.dumps(entries))

    def words(self, variants=("A", "B")):
        return ["--rubric", self.rubric, "--out-dir", self.root, "--variants", *variants]

    def score(self, runs=1, variants=("A", "B")):
        return run(*self.words(variants), "--fixture", self.fixtures, "--runs-per", runs)

    def aggregate(self, variants=("A", "B")):
        return run(*self.words(variants), "--aggregate")

    def compare(self, runs=1, variants=("A", "B")):
        assert self.score(runs, variants).code == 0
        return self.aggregate(variants)

    def path(self, variant="A"):
        return self.root / variant / "scores.json"

    def scores(self, variant="A"):
        return json.loads(self.path(variant).read_bytes())

    def item(self, name, variant="A"):
        return _item(self.scores(variant), name)

    def edit(self, name, fields, variant="A", fixture=0, run=0):
        document = self.scores(variant)
        _item(document, name, fixture, run).update(fields)
        self.path(variant).write_text(json.dumps(document))

    def judge(self, name, passed, **place):
        self.edit(name, {"judged": True, "pass": passed, "reason": "As read."}, **place)

    def page(self):
        return (self.root / "comparison.md").read_text(encoding="utf-8")


def _item(document, name, fixture=0, run=0):
    found = document["fixtures"][fixture]["runs"][run]
    return (found["criteria"] | {entry["property"]: entry for entry in found["expected_properties"]})[name]
