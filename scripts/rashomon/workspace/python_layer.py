"""A Python environment of a trial's own, on top of the user's.

A set-up such as `pip install -e .` would otherwise point the user's environment at a trial that is
about to be deleted, and make one arm's checks import the other's code. The layer sees all that the
user has installed, and takes whatever the trial installs.
"""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rashomon.system.process import capture

_DESCRIBE = """
import json, os, site, sys, sysconfig
user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
scripts = [os.path.join(site.getuserbase(), "bin")] if user else []
scripts += [sysconfig.get_path("scripts")]
print(json.dumps({"python": sys.executable, "packages": user + site.getsitepackages(), "scripts": scripts}))
"""
# Pip writes the second form where the interpreter's path is long or has a space.
_LAUNCHER = re.compile(rb"#!(/\S+/python[\d.]*)\n|#!/bin/sh\n'''exec' \"?(/.+?/python[\d.]*)\"? .*\n' '''\n")


@cache
def _active_python() -> dict[str, Any]:
    python = shutil.which("python3")
    return dict(json.loads((python and capture([python, "-c", _DESCRIBE])) or "{}"))


def package_folders() -> list[Path]:
    """Where the Python on PATH has its packages."""
    return [Path(folder) for folder in _active_python().get("packages", ())]


def make_layer(folder: Path) -> None:
    """Does nothing on a machine with no Python on its PATH."""
    if not (active := _active_python()):
        return
    capture([active["python"], "-m", "venv", "--without-pip", str(folder)])
    # Unlike a bare path, addsitedir also honours the user's own .pth files.
    lines = "".join(f"import site; site.addsitedir({path!a})\n" for path in active["packages"])
    for packages in folder.glob("lib/*/site-packages"):
        (packages / "zz-underlying.pth").write_text(lines, encoding="ascii")  # last, so the trial's own win
        for script in (path for scripts in active["scripts"] for path in Path(scripts).glob("*")):
            _copy_launcher(script, folder / "bin", Path(active["python"]).parent)


def layer_variables(folder: Path, env: Mapping[str, str]) -> dict[str, str]:
    if not (folder / "bin").is_dir():
        return {}
    # Set only where it was, since uv would otherwise prefer it to a .venv that the set-up makes.
    activated = {"VIRTUAL_ENV": str(folder)} if "VIRTUAL_ENV" in env or "CONDA_PREFIX" in env else {}
    return {"PATH": os.pathsep.join([str(folder / "bin"), env.get("PATH", os.defpath)]), **activated}


def _copy_launcher(script: Path, to: Path, interpreters: Path) -> None:
    """A program such as pip or pytest names its interpreter, so the layer needs its own copy."""
    if (to / script.name).exists() or not script.is_file() or not os.access(script, os.R_OK | os.X_OK):
        return
    with script.open("rb") as stream:
        found = _LAUNCHER.match(start := stream.read(1024))
        if found and Path(os.fsdecode(found[1] or found[2])).parent == interpreters:
            (to / script.name).write_bytes(b"#!/usr/bin/env python3\n" + start[found.end() :] + stream.read())
            (to / script.name).chmod(0o755)
