import signal

import pytest

from devtools.world import CLAUDE, scratch_world

# A background job starts with Ctrl-C ignored, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def world():
    """An empty repository, a scratch HOME, and the real binary pointed at a scripted model."""
    if not CLAUDE.exists():
        pytest.fail("The pinned Claude Code binary is missing. Run `make setup`.")
    with scratch_world() as made:
        yield made
