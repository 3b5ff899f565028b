"""Which commits are candidates, and how their files reach the test command."""

import subprocess

import pytest

from made_history import FEET_TEST, NEW_TIDES, OLD_TIDES, add_port, commit, feet_history, found
from rashomon.mining.command_template import CommandTemplate
from rashomon.mining.rejections import Reason
from rashomon.workspace.file_kinds import FileKind, file_kind, file_kinds

PATHS = {
    FileKind.TEST: """tests/test_a.py a_test.py app/tests.py tests/test_utils.py src/a.test.js a.spec.tsx
        src/__tests__/a.js test/a.mjs test.js pkg/a_test.go tests/a.rs tests/a/main.rs src/a/tests.rs
        src/test/java/x/TideTest.java src/test/java/x/TestTide.java spec/a_spec.rb test/a_test.rb
        test/unit/a.js spec/aSpec.js test/utils.test.js""",
    FileKind.FIXTURE: """conftest.py tests/conftest.py tests/__init__.py tests/data/a.json Tests/expected.txt
        tests/fixtures/test_a.py test/fixtures/a.js test/utils.js test/test_helper.rb spec/spec_helper.rb
        pkg/testdata/a.go tests/common/mod.rs src/__snapshots__/a.test.js.snap typings/index.test-d.ts
        test/support/a.js tests/testHelpers.js fixtures/ports.json
        pkg/test_data/want.txt pkg/want.golden pkg/golden/want.js""",
    FileKind.SOURCE: "src/testing.py latest.py src/main/java/TestRunner.java a.rb bin/tides api-spec.js",
    FileKind.OTHER: """README.md CHANGES docs/conf.py pyproject.toml package-lock.json .github/ci.yml go.sum
        pkg/cases/want.json pkg/cases/want pkg/want.html jest.config.js""",
}


@pytest.mark.parametrize("kind", PATHS)
def test_the_usual_names_are_known(kind):
    assert [path for path in PATHS[kind].split() if file_kind(path) is not kind] == []


@pytest.mark.parametrize(
    ("test", "kind"),
    [("tests/test_client.py", FileKind.SOURCE), ("web/test/test_client.py", FileKind.FIXTURE)],
)
def test_a_test_folder_inside_a_package_is_source_unless_the_tests_are_there(test, kind):
    assert file_kinds(["web/test/client.py", test], ())["web/test/client.py"] is kind


def test_a_pattern_names_other_tests_by_file_name_or_path():
    assert file_kind("ci/check_a.sh", ["check_*.sh"]) is FileKind.TEST
    assert file_kind("t/a/b.t", ["t/*.t"]) is FileKind.TEST
    kinds = file_kinds(["lib/b.nim", "b_test.nim", "b.out"], ["*_test.nim"])
    assert list(kinds.values()) == [FileKind.SOURCE, FileKind.TEST, FileKind.OTHER]


def test_a_merged_branch_is_one_change_with_all_its_messages(world):
    start = commit(world, "Start", {"tides.py": OLD_TIDES, "tests/test_old.py": "", "tests/data.csv": ""})
    world.git("checkout", "-qb", "feet")
    commit(world, "Test feet", {"tests/test_feet.py": FEET_TEST, "tests/test_old.py": None})
    commit(
        world, "Convert\n\nSigned-off-by: Test", {"tides.py": NEW_TIDES, "tests/data.csv": "2", "NEWS": "x"}
    )
    world.git("checkout", "-q", "main")
    world.git("merge", "--no-ff", "feet", "-m", "Merge pull request #7 from test/feet\n\nHeights in feet")
    change, first = found(world)
    assert (change.parent, first.reason) == (start, Reason.NO_PARENT)
    assert change.message == "Heights in feet\n\nTest feet\n\nConvert"
    assert change.tests == ("tests/test_feet.py",)
    assert change.hidden == ("tests/data.csv", "tests/test_feet.py", "tests/test_old.py")
    assert change.source == ("tides.py",)


def test_releases_and_syncs_are_left_out_and_fixes_that_sound_like_them_are_not(world):
    subjects = {
        Reason.RELEASE: [
            *("Release 8.4.0 (#3)", "release version 2.0", "v1.2.3", "Prepare for 13.0.0-0 (#2)", "Release"),
            *("chore(release): 1.0.0", "Bump version to 8.3.dev", "chore: release v2.1.0"),
        ],
        Reason.BRANCH_SYNC: [
            *("Merge branch 'stable'", "Merge `stable` into `main`", "Merge from develop (#2)"),
            *("Merge remote-tracking branch 'origin/main'", "Merge pull request #1 from a/release/12.x"),
            "Merge branch 'main' of example.com:a/b",
        ],
        None: [
            *("Release the lock on errors", "Merge branch 'fix-tides' into main", "Parse version 1.2 files"),
            *("Merge pull request #2 from a/main-menu", "Merge next tides in the table", "3.12 needs a cast"),
            *("Merge pull request #7 from sailor/master", "Merge pull request #8 from sailor/dev"),
            "Merge branch 'master' into 'main'\n\nSee merge request port/tides!9",
        ],
    }
    expected = [(subject, reason) for reason, listed in subjects.items() for subject in listed]
    feet_history(world)
    for number, (subject, _) in enumerate(expected):
        commit(world, subject, {"tides.py": f"{number}", "tests/test_feet.py": f"{number}"})
    reasons = [getattr(item, "reason", None) for item in found(world, commits=len(expected))]
    assert [(subject, reason) for (subject, _), reason in zip(expected, reasons[::-1])] == expected


def test_each_other_commit_has_its_reason(world):
    feet_history(world)
    commit(world, "Source", {"tides.py": ""})
    commit(world, "Tests", {"tests/test_feet.py": "", "README.md": "Feet"})
    commit(world, "Large", {"tides.py": "x = 1\n" * 300, "tests/test_feet.py": "1"})
    commit(world, "Odd", {"moon.py": "", "tests/test_a\\b.py": ""})
    commit(world, "Inside", {"web/a.py": "", "tests/test_a.py": ""})
    add_port(world, "website")
    assert [getattr(item, "reason", None) for item in found(world, commits=6)][2:] == [
        *(Reason.FILE_NAME, Reason.TOO_LARGE, Reason.NO_SOURCE, Reason.NO_TESTS)
    ]
    outside, inside = found(world, commits=2, folder="web")
    assert (outside.reason, inside.subject) == (Reason.OUTSIDE_PATH, "Inside")


def test_file_names_reach_the_shell_as_they_are(tmp_path):
    names = ["a b/test_$(touch x).py", "it's;`touch x`.test.js", "{dirs}*.py", "-k_test.py"]
    command = CommandTemplate("printf '%s\\n' {tests}").filled(names)
    printed = subprocess.check_output(["sh", "-c", command], cwd=tmp_path, text=True)
    assert printed.splitlines() == [*names[:3], "./-k_test.py"] and not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ['run "{tests}"', "sh -c 'run {tests}'", "run `echo {tests}`"])
def test_inside_the_users_own_quotes_only_plain_names_are_taken(text):
    assert CommandTemplate(text).can_take(["tests/test_a.py"])
    assert not CommandTemplate(text).can_take(["tests/test_$(touch x).py"])


def test_runners_that_take_no_files_get_folders_or_names():
    tests = ["a_test.go", "pkg/b_test.go", "pkg/c_test.go"]
    assert CommandTemplate("go test {dirs} ${tests}").filled(tests) == "go test . ./pkg ${tests}"
    assert CommandTemplate("{names}").filled(tests) == "a_test b_test c_test"


def test_the_order_of_tasks_in_time_is_that_of_their_starts_whatever_the_clocks_said(world):
    commit(world, "Start", {"tides.py": OLD_TIDES})
    made = []
    for name, year in (("dover", 2021), ("calais", 2019), ("brest", 2020)):
        world.env["GIT_COMMITTER_DATE"] = world.env["GIT_AUTHOR_DATE"] = f"{year}-01-01T00:00:00Z"
        made.append(add_port(world, name))
    by_start = sorted(found(world)[:3], key=lambda task: int(world.git("rev-list", "--count", task.parent)))
    assert [task.commit for task in by_start] == made
