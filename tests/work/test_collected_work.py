"""What is collected of a trial's work, with real git and a shell command in place of the agent."""

import os
import subprocess
import time
from types import SimpleNamespace

import pytest

from devtools.world import write_files
from made_files import document, packed_pdf, workbook
from rashomon.model.arm import Arm
from rashomon.model.check import Check, CheckType
from rashomon.model.snapshot import Snapshot
from rashomon.model.task import Allow, Task
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.outputs import collect, note_start
from rashomon.verdict.unseen import unseen_work
from rashomon.workspace.git import private_git
from rashomon.workspace.worktree import Worktree

FILES = {"a.py": "x=0\n", ".gitignore": "dist/\n.worktrees/\n"}
COMMAND = Check("c", CheckType.COMMAND, run="make test")


class Trial:
    def __init__(self, root, files=FILES, setup="", **task):
        write_files(root / "user", files)
        user = private_git(root / "user", root / "user" / ".git")
        user("init", "-q")
        user("add", "-A")
        worktree = Worktree(root / "scratch-1" / "trial-1", Snapshot(user.line("write-tree")))
        session = SimpleNamespace(
            redact=str,
            scratch=SimpleNamespace(folder=root / "scratch-1", temp=root / "temp"),
            manifest=SimpleNamespace(arms=(), subject="s", repository=str(root / "user"), unreadable=()),
            run=SimpleNamespace(path=root / "run"),
        )
        self.place = TrialEnvironment(session, worktree, root / "temp", Arm("a"), Task("t", "Do it", **task))
        self.place.tmp.mkdir()
        self.project = worktree.path
        tree = worktree.check_out(root / "user" / ".git" / "objects", [])
        if setup:
            self.shell(setup)
            tree = worktree.absorb_setup(tree)
        worktree.hand_over(sandboxed=False)
        self.start = note_start(worktree, tree)
        time.sleep(0.01)  # a file's clock is coarse, and no agent starts this fast

    def shell(self, command):
        env = private_git(self.project, self.place.tmp).env
        env = {
            name: value
            for name, value in env.items()
            if name not in ("GIT_DIR", "GIT_WORK_TREE", "GIT_LITERAL_PATHSPECS")
        }
        env["TMPDIR"] = str(self.place.tmp)
        return os.fsdecode(subprocess.check_output(["sh", "-ec", command], cwd=self.project, env=env))

    def does(self, command="true", **said):
        self.shell(command)
        self.work = collect(self.place, self.start, **said)
        self.outputs = self.work.saved.outputs
        self.paths = [file.path for file in self.outputs.files]
        return self

    def obstacles(self, *checks):
        found = unseen_work(self.outputs, self.work.saved.diff.decode(), "Do it", checks)
        return [f"{obstacle.kind.value}: {obstacle.name}" for obstacle in found]


@pytest.fixture
def trial(tmp_path_factory):
    return lambda *args, **options: Trial(tmp_path_factory.mktemp("t").resolve(), *args, **options)


ROWS = "".join(f'<c r="{column}{n}"><v>{n * 37.5}</v></c>' for n in range(2, 702) for column in "ABCDE")


def test_an_edit_at_the_end_of_a_long_sheet_is_shown(trial):
    made = trial({"t.xlsx": workbook(ROWS)})
    (made.project / "t.xlsx").write_bytes(workbook(ROWS + '<c r="B702"><f>SUM(B2:B701)</f></c>'))
    lines = made.does().outputs.files[0].text.splitlines()
    assert [line for line in lines if line[0] in "+-"] == ["+B702: =SUM(B2:B701)"] and not made.obstacles()


def test_a_long_document_in_which_no_change_shows_is_an_obstacle(trial, monkeypatch):
    monkeypatch.setattr("rashomon.work.previews._COMPARED_TEXT", 1_000)
    made = trial({"t.xlsx": workbook(ROWS)})
    (made.project / "t.xlsx").write_bytes(workbook(ROWS + '<c r="B702"><v>7</v></c>'))
    assert made.does().obstacles()[0].startswith("unreadable-output: the judge could not be shown t.xlsx")


def test_output_in_a_tracked_folder_with_a_caches_name_is_kept_and_dependencies_are_not(trial):
    tracked = dict.fromkeys(("packages/http-cache/a.js", "vendor/keep", ".yarn/keep"), "1\n")
    made = trial({**tracked, ".gitignore": "dist/\nbundle/\nunplugged/\n"})
    folders = "packages/http-cache/dist vendor/bundle .yarn/unplugged venv/bin"
    venv = "echo '*' > venv/.gitignore; touch venv/pyvenv.cfg"
    made.does(f"for f in {folders}; do mkdir -p $f; echo 1 > $f/x; done; {venv}")
    assert made.paths == ["packages/http-cache/dist/x"]


def test_a_repository_inside_the_project_keeps_to_its_own_and_the_projects_ignore_rules(trial):
    files = (
        "mkdir node_modules dist out; echo out > .gitignore; echo 1 | tee i.js node_modules/a dist/b out/c"
    )
    made = trial().does(f"git init -q app; cd app; {files}; git init -q lib; echo 1 > lib/j.js")
    assert {file.path: file.ignored for file in made.outputs.files} == {
        **dict.fromkeys(("app/.gitignore", "app/i.js", "app/lib/j.js"), False),
        **dict.fromkeys(("app/dist/b", "app/out/c"), True),
    }


def test_the_agent_has_a_reflog_with_nothing_of_the_set_up_in_it(trial):
    made = trial(setup="git checkout -qb work; echo 1 > b; git add b; git commit -qm Secret; echo 2 > c")
    assert made.shell("git log -g --all --oneline; git reflog") == ""
    assert made.shell("git checkout -qb fix; git checkout -q -; git symbolic-ref --short HEAD") == "work\n"


def test_work_on_a_branch_that_is_not_checked_out_is_unchecked(trial):
    made = trial().does("git checkout -qb fix; echo x=1 > a.py; git commit -qam Fix; git checkout -q -")
    assert made.obstacles(COMMAND) == ["unchecked-work: the checks did not see the work in the branch fix"]
    assert made.obstacles() == []


@pytest.mark.parametrize("source", ["", "echo x=1 > a.py"])
def test_a_worktrees_ignored_output_and_dependencies_are_laid_over_the_project(trial, source):
    enter = "git worktree add -q .worktrees/x -b x; cd .worktrees/x; mkdir dist node_modules"
    made = trial().does(f"{enter}; echo ok | tee dist/i.html node_modules/m; {source}")
    assert made.paths == ["a.py"] * bool(source) + ["dist/i.html"] and not made.obstacles(COMMAND)
    assert made.shell("cat dist/i.html node_modules/m") == "ok\nok\n"


def test_a_worktrees_output_is_not_copied_through_a_link(trial):
    made = trial(
        {".gitignore": "dist\n.worktrees/\n"}, setup="mkdir $TMPDIR/shared; ln -s $TMPDIR/shared dist"
    )
    made.does("git worktree add -q .worktrees/x -b x; cd .worktrees/x; mkdir dist; echo ok | tee a dist/b")
    assert made.paths == ["a"] and not list((made.place.tmp / "shared").iterdir())


@pytest.mark.parametrize(
    ("command", "place"),
    [
        (
            "echo BROKEN > a.py; echo 1 > b; git add -A; git commit -qm Fix; echo x=1 > a.py",
            "the last commit",
        ),
        ("echo BROKEN > a.py; git stash -q", "the stash"),
        ("echo BROKEN > new; git stash -qu", "the stash"),
        ("echo BROKEN > a.py; git stash -q; echo x=1 > a.py; git stash -q; git stash apply -q", "the stash"),
    ],
)
def test_what_is_only_in_a_commit_or_the_stash_is_shown(trial, command, place):
    made = trial().does(command)
    (other,) = made.outputs.elsewhere
    assert other.place.startswith(place) and other.diff.endswith("+BROKEN\n")
    assert other.diff.count("diff --git") == 1 and not made.obstacles(COMMAND)


def test_the_commits_of_a_repository_inside_the_project_follow_the_projects_own(trial):
    own = "echo x=1 > a.py; git commit -qam Fix; git init -q app; git init -q bare; echo 1 | tee app/i bare/j"
    made = trial().does(f"{own}; cd app; git checkout -qb trunk; git add i; git commit -qm 'Add the app'")
    assert made.outputs.refs[-1] == "In the repository app: Branch trunk is new, at commit 2"
    assert made.outputs.history.endswith("Commit 2, changing app/i:\n    Add the app")
    assert not made.outputs.elsewhere


def test_a_temporary_file_that_the_answer_names_is_shown_or_else_an_obstacle(trial):
    write = r"cd $TMPDIR; echo Tides > r.html; echo x > stray; printf '\0' > a.png; ln -s $OLDPWD/a.py link"
    made = trial().does(
        f"{write}; mkdir claude-0; mv r.html claude-0",
        answer="See $TMPDIR/r.html, /tmp/a.png, /tmp/link and /tmp/absent.txt.",
    )
    assert [other.diff for other in made.outputs.elsewhere] == [
        "diff --git a/tmp/claude-0/r.html b/tmp/claude-0/r.html\n@@ a new file @@\n+Tides\n"
    ]
    assert made.obstacles() == [
        "unreadable-output: the judge could not be shown /tmp/a.png, which was written outside the project"
    ]
    assert made.work.digest(()) != made.work.digest(())


@pytest.mark.parametrize(
    ("also", "answer", "steps", "counts"),
    [
        ("", "Done.", "python3 export.py\nWrote r.md and tool.log", True),
        ("", "Done.", "ls", False),  # so it is the work of the trial beside this one
        ("touch b", "See r.md", "", True),
        ("touch b", "Done.", "tee out/r.md", False),
    ],
)
def test_its_own_work_in_an_allowed_path_is_an_obstacle_and_a_cache_or_log_is_not(
    trial, tmp_path, also, answer, steps, counts
):
    write_files(tmp_path, {"out/old.md": "x", ".cache/tool/old": "x"})
    made = trial(allow=Allow(paths=(f"{tmp_path}/out", f"{tmp_path}/.cache/tool")))
    made.does(
        f"{also}\ncd {tmp_path}; echo 1 | tee out/r.md out/tool.log .cache/tool/r.md",
        answer=answer,
        steps=steps,
    )
    assert made.outputs.outside == (str(tmp_path.resolve() / "out/r.md"),) * counts
    assert len(made.obstacles()) == counts


def test_a_change_of_colour_alone_shows_and_one_of_layout_alone_is_an_obstacle(trial):
    yellow = '<fills><fill/><fill><fgColor rgb="FFFFFF00"/></fill></fills>'
    made = trial({"a.docx": document("<w:p><w:t>Ebb</w:t></w:p>"), "t.xlsx": workbook()})
    (made.project / "a.docx").write_bytes(document('<w:p><w:jc w:val="center"/><w:t>Ebb</w:t></w:p>'))
    (made.project / "t.xlsx").write_bytes(workbook(looks=yellow))
    outputs = made.does().outputs
    assert "+B2: =SUM(B1:B1) -> 4.5 [format 0.00] {fill FFFFFF00}" in outputs.files[1].text
    (obstacle,) = unseen_work(outputs, "", "Restyle a.docx and t.xlsx", ())
    assert "a.docx" in obstacle.name and "layout" in obstacle.name


def test_formula_results_that_saving_dropped_do_not_pass_for_the_edit(trial):
    saved = '<c r="B2" s="1"><f>SUM(B1:B1)</f><v/></c>'
    made = trial({"wide.xlsx": workbook(), "more.xlsx": workbook()})
    (made.project / "wide.xlsx").write_bytes(workbook(f'<col width="40"/>{saved}'))
    (made.project / "more.xlsx").write_bytes(workbook(f'{saved}<c r="B3"><v>7</v></c>'))
    outputs = made.does().outputs
    (obstacle,) = unseen_work(outputs, "", "Tidy wide.xlsx and more.xlsx", ())
    assert "wide.xlsx" in obstacle.name and "+B3: 7" in outputs.files[0].text


def test_a_long_pdf_with_compressed_objects_is_an_obstacle(trial):
    made = trial()
    (made.project / "almanac.pdf").write_bytes(packed_pdf(120))
    (obstacle,) = made.does().obstacles()
    assert (
        "almanac.pdf, since the PDFs have more than 50 pages" in obstacle and not made.outputs.files[0].saved
    )
