"""Whatever a commit holds, the mined suite reads back as it was meant."""

import random

from rashomon.mining.cache import MiningCache
from rashomon.mining.command_template import CommandTemplate
from rashomon.mining.commits import PastChange
from rashomon.mining.options import MiningOptions
from rashomon.mining.suite_file import MinedTask, write_suite
from rashomon.suites.reader import read_suite
from rashomon.system.secrets import Secrets

PIECES = [
    *"\n\n\n  \t\r#:-|'\"\\é潮\x1b\x0c\x85\u2028\ufeff",
    "\n---\n",
    "\n  \n",
    "yes",
    "1e3",
    "word " * 30,
]


def test_any_request_and_commit_id_reads_back_unchanged(tmp_path):
    chance, tests = random.Random(1), ("tests/it's a_test.py",)
    prompts = ["null", "1e3", "2024-01-02"]
    prompts += ["a" + "".join(chance.choices(PIECES, k=6)) + "z" for _ in range(200)]
    commits = [f"{number:03}{'e0'[number % 2]}".ljust(40, "1") for number in range(len(prompts))]
    tasks = [
        MinedTask(PastChange(commit, commit, "", tests, tests, ()), prompt, unreviewed=True)
        for commit, prompt in zip(commits, prompts)
    ]
    secrets = Secrets([("NPM_TOKEN", "tok-5f2a9c41d7")])
    options = MiningOptions(CommandTemplate("run {tests}"), "login tok-5f2a9c41d7\nnpm ci", seconds=900)
    path = tmp_path / "suite.yaml"
    write_suite(path, tasks, options, MiningCache(tmp_path), secrets)
    suite = read_suite(path)
    assert [(t.id, t.prompt, t.start, t.hidden_tests.commit) for t in suite.tasks] == [
        (commit[:8], prompt, commit, commit) for commit, prompt in zip(commits, prompts)
    ]
    (check,) = suite.tasks[0].checks
    assert (check.run, check.timeout) == (options.test.filled(tests), 900)
    assert "tok-" not in path.read_text() and secrets.reveal(suite.setup) == options.setup
