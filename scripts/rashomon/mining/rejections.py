"""Why a commit does not become a task."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Reason(str, Enum):
    """In the order of the steps. The values are the keys of `rejected` in the printed JSON."""

    NO_PARENT = "no-parent"
    RELEASE = "release"
    BRANCH_SYNC = "branch-sync"
    NO_TESTS = "no-tests"
    NO_SOURCE = "no-source"
    OUTSIDE_PATH = "outside-path"
    TOO_LARGE = "too-large"
    FILE_NAME = "file-name"
    NO_CHECKOUT = "no-checkout"
    SETUP_FAILED = "setup-failed"
    PASSES_BEFORE = "passes-before"
    FAILS_AFTER = "fails-after"
    FLAKY = "flaky"
    OUT_OF_TIME = "out-of-time"
    OUT_OF_MEMORY = "out-of-memory"
    NO_REQUEST = "no-request"
    QUOTES_FIX = "quotes-fix"
    OMITS_NAMES = "omits-names"
    WRITER_FAILED = "writer-failed"


EXPLANATIONS = {
    Reason.NO_PARENT: "no earlier commit to start from",
    Reason.RELEASE: "a release",
    Reason.BRANCH_SYNC: "a sync between branches",
    Reason.NO_TESTS: "no test file added or changed",
    Reason.NO_SOURCE: "no source file changed",
    Reason.OUTSIDE_PATH: "no source file changed in --path",
    Reason.TOO_LARGE: "too large a change",
    Reason.FILE_NAME: "a test file's name cannot be passed on safely",
    Reason.NO_CHECKOUT: "its files cannot be placed in a trial",
    Reason.SETUP_FAILED: "the set-up failed",
    Reason.PASSES_BEFORE: "the tests pass without the fix",
    Reason.FAILS_AFTER: "the tests fail with the fix",
    Reason.FLAKY: "with the fix, the tests pass and then fail",
    Reason.OUT_OF_TIME: "the tests ran out of time",
    Reason.OUT_OF_MEMORY: "the tests ran out of memory",
    Reason.NO_REQUEST: "no fair request could be written",
    Reason.QUOTES_FIX: "the request quotes the fix",
    Reason.OMITS_NAMES: "the request omits a name that the tests need",
    Reason.WRITER_FAILED: "the writer gave no answer",
}


@dataclass(frozen=True)
class Rejection:
    commit: str
    subject: str
    reason: Reason
    log: str = ""  # the file that holds the output, for a commit that was tried
