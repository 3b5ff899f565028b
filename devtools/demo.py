"""`make demo`: the example skills and plugin through the real pipeline, one skill improved and one probed."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys

from devtools import harbour, house_style, tide_notices
from devtools.world import LAUNCHER, ROOT, scratch_world

SCRIPTED = (
    "The model is SCRIPTED. Claude Code, git and Rashomon are real, but the replies and costs come from\n"
    "devtools/, so these verdicts show how the tool works, not how a real model behaves."
)
LIVE = "LIVE: this uses your own Claude Code login, for about 80 trials and their judging."


def main() -> int:
    live = "--live" in sys.argv
    print(LIVE if live else SCRIPTED, flush=True)
    reports = ROOT / ".tools" / "demo"
    shutil.rmtree(reports, ignore_errors=True)
    reports.mkdir()
    with scratch_world() as world:
        world.model.script = harbour.script
        harbour.install_project(world)
        # The pinned binary stands in only if the user has no `claude` of their own.
        own = {**os.environ, "PATH": os.pathsep.join([os.environ["PATH"], world.env["PATH"]])}
        project = reports / "project"
        shutil.copytree(world.repo, project)
        skills = [("skill", harbour.EXAMPLES / "skills" / name) for name in harbour.SKILLS]
        notices = harbour.EXAMPLES / "skills" / "tide-notices"
        others = [("plugin", harbour.EXAMPLES / "plugin"), ("improve", notices), ("probe", house_style.SKILL)]
        for command, folder in (*skills, *others):
            print(f"\n{'=' * 30} {folder.name} {'=' * 30}\n", flush=True)
            arguments = [command, folder, "--suite", harbour.EXAMPLES / "suite.yaml"]
            if command == "improve":
                world.model.script, arguments = tide_notices.script, [command, folder, "--max-trials", 40]
            elif command == "probe":
                world.model.script, world.model.grader = house_style.script, house_style.grader
                arguments = [command, folder]
            argv = [sys.executable, str(LAUNCHER), *map(str, arguments)]
            code = subprocess.run(argv, cwd=project, env=own if live else world.env).returncode
            if code not in ((0, 1, 3) if live else (0, 1)):
                return code
    print(f"\n{'' if live else SCRIPTED}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
