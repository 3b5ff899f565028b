"""Programs that a developer may lack, and that CI must have."""

import os

import pytest


def required(path, name):
    if not path:
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"{name} is not installed")
    return path
