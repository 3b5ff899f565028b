"""Programs that a developer may lack, and that CI must have."""

import os

import pytest

from rashomon.claude.sandbox import sandbox_problem


def required(path, name):
    if not path:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")
    return path


# In CI such a test runs all the same, and `test_ci_has_a_sandbox` says why it fails.
needs_sandbox = pytest.mark.skipif(
    "CI" not in os.environ and bool(sandbox_problem()), reason="this machine has no sandbox"
)
