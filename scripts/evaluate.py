#!/usr/bin/env python3
# /// script
# requires-python = ">=3.9"
# dependencies = ["pyyaml>=5.4", "jsonschema>=4.10"]
# ///
"""Run Rashomon from a clone or a plugin folder, where nothing has installed its two dependencies."""

import os
import sys
from importlib.util import find_spec

REQUIREMENTS = ["pyyaml>=5.4", "jsonschema>=4.10"]


def install(target: str) -> None:
    import shutil
    import subprocess
    import tempfile

    print(f"rashomon: installing pyyaml and jsonschema, once, into {target}", file=sys.stderr)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    partial = tempfile.mkdtemp(dir=os.path.dirname(target))
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    try:
        subprocess.run([*pip, "--target", partial, *REQUIREMENTS], check=True, stdout=sys.stderr)
        os.rename(partial, target)
    except (OSError, subprocess.CalledProcessError):
        if not os.path.isdir(target):  # unless another process got there first
            raise OSError("pip failed, or this Python has no pip") from None
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def launch() -> int:
    if sys.version_info < (3, 9):  # noqa: UP036 - older versions need to be told
        print("rashomon: needs Python 3.9 or newer. Run it with a newer python3.", file=sys.stderr)
        return 2
    if not (find_spec("yaml") and find_spec("jsonschema")):
        cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        target = os.path.join(cache, "rashomon", f"deps-{sys.implementation.cache_tag}")
        try:
            if not os.path.isdir(target):
                install(target)
        except OSError as error:
            remedy = f"Install pyyaml and jsonschema for {sys.executable}, or use `uv run {__file__}`."
            print(f"rashomon: cannot install its dependencies: {error}. {remedy}", file=sys.stderr)
            return 2
        sys.path.insert(1, target)
    from rashomon.cli.main import main

    return main()


if __name__ == "__main__":
    sys.exit(launch())
