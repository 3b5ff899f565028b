"""Installing the project as users do, and reading the script lines out of its Markdown."""

import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path

from devtools.world import ROOT, scratch_world

SCRIPT_LINE = re.compile(r'^python3 "[^"]+/scripts/\w+\.py" .*$', re.MULTILINE)
MARKDOWN = sorted(
    path for pattern in ("commands/*.md", "agents/*.md", "skills/*/SKILL.md") for path in ROOT.glob(pattern)
)


def publish(world):
    """The project as it is on disk, committed to a repository of its own."""
    copy = world.folder / "published"
    names = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Publish"]):
        world.git(*words, cwd=copy)
    return copy


def bare_python(world, name):
    """An environment with pip and nothing else. Linking pip in is much quicker than installing it."""
    folder = world.folder / name
    world.run(sys.executable, "-m", "venv", "--without-pip", folder)
    (packages,) = folder.glob("lib/*/site-packages")
    (packages / "pip").symlink_to(Path(find_spec("pip").origin).parent)
    world.env.update(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(Path(sys.prefix, "wheels")), PIP_NO_COMPILE="0")
    return folder / "bin"


class _GitOverHttp(SimpleHTTPRequestHandler):
    """Git's smart protocol, which the shallow clone of a marketplace needs."""

    def do_GET(self):
        self._serve("advertisement", b"001e# service=git-upload-pack\n0000", "--advertise-refs")

    def do_POST(self):
        self._serve("result", b"")

    def _serve(self, kind, prefix, *flags):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        argv = ["git", "upload-pack", "--stateless-rpc", *flags, self.directory]
        self.send_response(200)
        self.send_header("content-type", f"application/x-git-upload-pack-{kind}")
        self.end_headers()
        self.wfile.write(prefix + subprocess.run(argv, input=sent, capture_output=True).stdout)

    def log_message(self, *_):
        pass


@contextmanager
def git_url(repository):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_GitOverHttp, directory=str(repository))) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/rashomon.git"
        server.shutdown()


@contextmanager
def world_with_plugin():
    """The plugin is installed from a git URL, for a `python3` that lacks its dependencies."""
    with scratch_world() as world:
        with git_url(publish(world)) as url:
            for words in (["marketplace", "add", url], ["install", "rashomon@rashomon"]):
                done = world.run("claude", "plugin", *words)
                assert done.returncode == 0, done.stdout + done.stderr
        world.env["PATH"] = f"{bare_python(world, 'bare')}{os.pathsep}{world.env['PATH']}"
        assert world.run("python3", "-c", "import yaml").returncode == 1
        yield world
