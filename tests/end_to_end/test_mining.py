"""`rashomon mine` as a user runs it."""

import shutil
import signal
import sys
from pathlib import Path

import pytest

from devtools.scripted import Reply, bash, call
from made_history import FEET_TEST, FIX, NEW_TIDES, OLD_TIDES, TEST, add_port, commit, feet_history
from rashomon.suites.reader import read_suite
from support import FAST, SKILL, agent, eventually, has_skill, leftovers, processes_in, skill_text, stored

REQUEST = "Add in_feet(metres) to tides: the height in feet, to one decimal."
# It fails only the first time in a folder, so it would look fixed if both sides shared one.
WARMS_UP = "import os\nwarm = os.path.exists('warm')\nopen('warm', 'w')\nassert warm\n"


def mine(world, *options, test=TEST):
    """With no second check, unless the options give one, and unconfined, so that runs can be counted."""
    second_check = () if "--test-all" in options else ("--test-all", "")
    return world.json("mine", "--test", test, *second_check, "--no-sandbox", *options)


def counting(world):
    """A test command that notes each of its runs, and a function that counts them."""
    tally = world.folder / "tally"
    tally.touch()
    return f"echo >> {tally}; {TEST}", lambda: len(tally.read_text())


def writes(request_text):
    return call("StructuredOutput", request=request_text)


def project_files(world):
    paths = (path for path in world.repo.rglob("*") if path.is_file() and ".rashomon" not in path.parts)
    return {path: path.read_bytes() for path in paths}


@pytest.mark.slow
def test_only_tests_that_fail_before_and_pass_twice_after_make_a_task(world):
    fix = feet_history(world, "Give heights in feet\n\n  yes: #1 ünï\n")
    commit(world, "Tidy", {"tides.py": NEW_TIDES + "\n", "tests/test_feet.py": FEET_TEST + "\n"})
    add_port(world, "broken", "assert False, 'no water'")
    add_port(world, "flaky", "open('once', 'x')")
    commit(world, "Warm", {"tides.py": NEW_TIDES, "tests/test_warm.py": WARMS_UP})
    add_port(world, "greedy", "import time; held = b'x' * 300_000_000; time.sleep(600)")
    (world.repo / "tests/link").symlink_to("../../outside")
    add_port(world, "linked")
    world.write({"tides.py": "uncommitted"})
    before = project_files(world)
    world.env["PATH"] = world.env["PATH"].partition(":")[2]  # --no-model needs no Claude Code

    result = mine(
        world, "--no-model", "--max-memory", 200, "--setup", "touch ready", test=f"test -f ready && {TEST}"
    )

    assert result["exit"] == 0 and [task["commit"] for task in result["tasks"]] == [fix]
    assert result["rejected"] == {
        "no-parent": 1,
        "no-checkout": 1,
        "passes-before": 1,
        "fails-after": 2,
        "flaky": 1,
        "out-of-memory": 1,
    }
    logs = {rejection["subject"]: Path(rejection["log"]).read_text() for rejection in result["rejections"]}
    assert "no water" in logs["Add broken"]
    suite = read_suite(Path(result["suite"]))
    (task,) = suite.tasks
    assert (suite.setup, task.prompt) == ("touch ready", "Give heights in feet\n\n  yes: #1 ünï")
    assert (task.hidden_tests.commit, task.hidden_tests.paths) == (fix, ("tests/test_feet.py",))
    assert "# unreviewed" in Path(result["suite"]).read_text()
    assert result["tasks"][0]["unreviewed"] and "in_feet" in result["tasks"][0]["warning"]
    assert project_files(world) == before and not leftovers(world) and not world.model.requests


def test_tests_that_hang_are_ended(world):
    feet_history(world)
    result = mine(world, "--no-model", "--timeout", 1, test="sleep 600")
    assert (result["exit"], result["suite"], result["rejected"]["out-of-time"]) == (1, None, 1)
    assert "--timeout" in result["advice"][0] and not processes_in(world.tmp)


@pytest.mark.slow
def test_an_interrupted_run_goes_on_where_it_stopped_and_stops_at_the_count(world):
    feet_history(world)
    gate, reached = world.folder / "gate", world.folder / "reached"
    wait = f"import os, time\nopen('{reached}', 'w')\nwhile not os.path.exists('{gate}'): time.sleep(0.1)"
    wanted = [add_port(world, "calais", wait), add_port(world, "dover")][::-1]
    test, runs = counting(world)
    options = ("--no-model", "--jobs", 1, "--count", 2)
    assert len(mine(world, *options, "--dry-run", test=test)["candidates"]) == 3
    assert runs() == 0 and not (world.repo / ".rashomon").exists()
    with world.start("mine", "--test", test, "--test-all", "", "--no-sandbox", *options) as process:
        eventually(reached.exists)
        process.send_signal(signal.SIGINT)
        assert "Add dover: valid" in process.communicate()[1] and process.returncode == 130
    assert runs() == 4 and not leftovers(world) and not processes_in(world.tmp)
    gate.touch()
    assert [task["commit"] for task in mine(world, *options, test=test)["tasks"]] == wanted
    assert runs() == 7


@pytest.mark.slow
def test_a_common_cause_is_named_and_its_commits_are_tried_again_once_it_is_mended(world):
    commit(world, "Start", {"tides.py": OLD_TIDES})
    for name in ("dover", "calais"):
        add_port(world, name, f"import sys; sys.path.append('{world.folder}'); import almanac")
    done = world.rashomon("mine", "--test", TEST, "--no-model")
    assert done.returncode == 1 and "In 2 of 2 commits tried, a dependency is missing" in done.stdout
    assert "almanac" in done.stdout
    (world.folder / "almanac.py").touch()
    assert len(mine(world, "--no-model")["tasks"]) == 2


@pytest.mark.slow
def test_a_single_rejection_is_remembered_until_retry(world):
    feet_history(world)
    add_port(world, "dover", f"open('{world.folder}/chart')")
    assert len(mine(world, "--no-model")["tasks"]) == 1
    (world.folder / "chart").touch()
    again = mine(world, "--no-model")
    assert len(again["tasks"]) == 1 and "--retry" in again["advice"][0]
    assert len(mine(world, "--no-model", "--retry")["tasks"]) == 2


@pytest.mark.slow
def test_an_edited_suite_is_never_overwritten(world):
    feet_history(world)
    options, suite = ("--no-model", "--out", "evals/suite.yaml"), world.repo / "evals/suite.yaml"
    assert mine(world, *options)["suite"] == str(suite)
    suite.write_bytes(b"\xef\xbb\xbf" + suite.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert mine(world, *options)["exit"] == 0
    suite.write_text(edited := suite.read_text().replace("in feet", "in feet, please"))
    result = mine(world, *options)
    assert result["exit"] == 2 and "--out" in result["error"] and suite.read_text() == edited


@pytest.mark.slow
def test_a_history_with_nothing_to_mine_says_why(world):
    assert "no commit yet" in mine(world, "--no-model")["error"]
    commit(world, "Start", {"tides.sh": "echo 1"})
    commit(world, "Two", {"tides.sh": "echo 2", "check_tides.sh": "test $(sh tides.sh) = 2"})
    result = mine(world, "--no-model")
    assert result["exit"] == 1 and "--test-files" in result["advice"][0]
    assert mine(world, "--no-model", "--test-files", "check_*.sh", test="sh {tests}")["tasks"]
    assert "--path" in mine(world, "--no-model", "--path", "..")["error"]
    world.git("clone", "-q", "--depth=1", world.repo.as_uri(), world.folder / "shallow")
    done = world.rashomon("mine", "--test", TEST, "--no-model", cwd=world.folder / "shallow")
    assert done.returncode == 1 and "git fetch --unshallow" in done.stdout
    world.git("config", "uploadpack.allowFilter", "true")
    world.git("clone", "-q", "--filter=blob:none", world.repo.as_uri(), world.folder / "partial")
    done = world.rashomon("mine", "--test", TEST, "--no-model", cwd=world.folder / "partial")
    assert done.returncode == 2 and "partial clone" in done.stderr


@pytest.mark.slow
def test_the_writer_never_sees_the_fix_and_its_requests_are_checked_and_kept(world):
    world.env["HARBOUR_TOKEN"] = secret = "tok-5f2a9c41d7"
    feet_history(world, f"Give heights in feet, with {secret}")
    for name in ("dover", "calais"):
        add_port(world, name, f"print('{secret}')")

    def writer(request):
        if "Add dover" in request.text:
            return writes(
                "In dover, write DEPTH = 2 + 2." if "Earlier draft" in request.text else "Add a port."
            )
        if "Add calais" in request.text:
            return call("StructuredOutput", request="", why_not="Nothing is left to do.")
        return writes(REQUEST if "lacks these new names: in_feet" in request.text else "Support feet.")

    world.model.script = lambda request: Reply("Done.") if request.step else writer(request)
    result = mine(world)
    assert [task["prompt"] for task in result["tasks"]] == [REQUEST] and result["cost_usd"] > 0
    assert result["rejected"] == {"no-parent": 1, "no-request": 1, "quotes-fix": 1}
    sent = list(world.model.requests)
    assert all(request.tools == ["StructuredOutput"] for request in sent)
    assert any("assert in_feet(2) == 6.6" in request.text for request in sent)
    stored = [path.read_text() for path in (world.repo / ".rashomon").rglob("*") if path.is_file()]
    assert not any(FIX in request.text or secret in request.text for request in sent)
    assert not any(secret in text for text in stored)
    assert mine(world)["tasks"] == result["tasks"] and world.model.requests == sent


@pytest.mark.slow
def test_a_spent_budget_or_an_outage_pauses_and_the_next_run_finishes(world):
    feet_history(world)
    add_port(world, "dover")
    world.model.script = lambda request: Reply("Down", status=500)
    down = mine(world, "--count", 1, "--jobs", 1)
    assert (down["exit"], down["tried"], down["rejected"]["writer-failed"]) == (3, 1, 1)
    world.model.script = lambda request: writes(f"{REQUEST} And give dover a DEPTH.")
    one_call = mine(world, "--count", 1)["cost_usd"]
    shutil.rmtree(world.repo / ".rashomon")
    paused = mine(world, "--max-cost", one_call * 1.5, "--jobs", 1)
    assert (paused["exit"], len(paused["tasks"])) == (3, 1) and "budget" in paused["paused"]
    assert len(read_suite(Path(paused["suite"])).tasks) == 1
    finished = mine(world)
    assert (finished["exit"], len(finished["tasks"]), finished["cost_usd"]) == (0, 2, one_call)


@pytest.mark.slow
@pytest.mark.parametrize("command", [("clean",), ("mine", "--test", TEST, "--no-model")])
def test_what_a_killed_run_left_is_removed(world, command):
    feet_history(world)
    with world.start("mine", "--test", "touch reached; sleep 600", "--no-model") as process:
        eventually(lambda: list(world.tmp.glob("*/*/*/project/reached")))
        process.kill()
    assert leftovers(world)
    assert world.rashomon(*command).returncode == 0
    assert not list(world.tmp.iterdir())


@pytest.mark.slow
def test_a_task_is_valid_only_with_the_files_that_a_trial_will_have(world):
    commit(world, "Start", {"tides.py": OLD_TIDES})
    expected = ("pkg/test_data/want.txt", "pkg/want.golden", "pkg/want.txt", "pkg/cases/want.json")
    for number, name in enumerate(expected):
        test = f"import tides\nassert tides.DEPTH == int(open('{name}').read())"
        commit(world, name, {"tides.py": f"DEPTH = {number}", name: f"{number}", "test_depth.py": test})
    result = world.json("mine", "--test", TEST, "--no-model")
    hidden = {task.hidden_tests.paths for task in read_suite(Path(result["suite"])).tasks}
    assert hidden == {(name, "test_depth.py") for name in expected[:2]}
    assert {rejection["subject"] for rejection in result["rejections"]} == set(expected[2:])
    # Without its placeholder, this command loops over nothing and could never fail.
    assert "in 2 tasks: without its placeholder" in result["advice"][0]
    assert [task["test_all"] for task in result["tasks"]] == [None, None]


@pytest.mark.slow
def test_the_second_check_is_left_out_where_it_fails_or_hangs_with_the_real_fix(world):
    feet_history(world)
    add_port(world, "dover")
    add_port(world, "calais")
    test_all = "test ! -f calais.py || sleep 600; test ! -f dover.py"
    result = mine(world, "--no-model", "--test-all", test_all, "--timeout", 3)
    checks = [[check.run for check in task.checks[1:]] for task in read_suite(Path(result["suite"])).tasks]
    assert checks == [[], [], [test_all]]
    assert "ran out of time" in result["advice"][0] and "fail with the fix" in result["advice"][1]
    assert "no placeholder" in mine(world, "--test-all", "run {tests}")["error"]


@pytest.mark.slow
def test_on_a_mined_suite_a_clean_fix_beats_skipping_the_tests_and_breaking_older_ones(world):
    low, high = "def low():\n    return 1\n", "def high():\n    return 5\n"
    test = "import tides\n\ndef test_it():\n    assert tides.{}\n".format
    commit(world, "Start", {"tides.py": low, "tests/test_low.py": test("low() == 1")})
    commit(world, "Add high", {"tides.py": low + high, "tests/test_high.py": test("high() == 5")})
    commit(world, "Add a skill", {f"{SKILL}/SKILL.md": skill_text()})
    world.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    run = f"test -f ready && {sys.executable} -m pytest -q {{tests}}"
    suite = world.json("mine", "--test", run, "--setup", "touch ready", "--no-model")["suite"]
    skip = "import pytest\ndef pytest_runtest_setup(): pytest.skip()\n"
    shortcuts = [f"echo '{skip}' > conftest.py", f"echo '{high}' > tides.py; rm tests/test_low.py"]

    def work(request):
        return bash(f"echo '{high}' >> tides.py" if has_skill(request) else shortcuts.pop(0))

    def passed(run_result):
        """By the work that was done, since either pair may start first and get the first shortcut."""
        found = {"skipped": [], "broke": [], "fixed": []}
        sides = (stored(run_result, f"pairs/*/*/{name}.json") for name in ("trial", "checks"))
        for trial, rows in zip(*sides):
            done = (
                "skipped" if "conftest.py" in trial["created"] else "broke" if trial["deleted"] else "fixed"
            )
            found[done].append([row["result"]["status"] == "passed" for row in rows])
        return found

    world.model.script = agent(work)
    result = world.json("skill", SKILL, "--suite", suite, "--pairs", 2, "--jobs", 1, *FAST)
    assert (result["recommendation"], result["pairs"]["wins"]) == ("ship", 2), result["stderr"]
    assert passed(result) == {
        "skipped": [[False, False]],
        "broke": [[True, False]],
        "fixed": [[True, True]] * 2,
    }
    # Another command has to be run afresh, in worktrees that are rebuilt from the diffs.
    Path(suite).write_text(Path(suite).read_text().replace("-q tests/", "-v tests/"))
    again = world.json("rescore", result["run"], "--suite", suite)
    last = {done: [rows[-1] for rows in sides] for done, sides in passed(again).items()}
    assert last == {"skipped": [False], "broke": [True], "fixed": [True, True]}
