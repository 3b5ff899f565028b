"""Running a subcommand inside the test's own process, where a subprocess would only add time."""

import io
import json
import signal
from contextlib import redirect_stderr, redirect_stdout

from rashomon.cli.main import main


def run(*words):
    """The exit code, stdout and stderr."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGHUP)}
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main([str(word) for word in words])
    for number, handler in handlers.items():
        signal.signal(number, handler)
    return code, out.getvalue(), err.getvalue()


def run_json(*words):
    code, out, _ = run(*words, "--json")
    return {**json.loads(out), "exit": code}
