import os
import subprocess
import sys

import pytest

from devtools.world import LAUNCHER
from made_runs import make_run


@pytest.mark.parametrize(
    "words", [["report", "RUN"], ["report", "RUN", "--json"], ["wait", "RUN"], ["--help"]]
)
def test_a_reader_that_stops_early_is_no_error(tmp_path, words):
    run = make_run(tmp_path / "run").path
    reader, writer = os.pipe()
    os.close(reader)
    argv = [sys.executable, LAUNCHER, *(run if word == "RUN" else word for word in words)]
    done = subprocess.run(argv, stdout=writer, stderr=subprocess.PIPE, env={"HOME": str(tmp_path)})
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
