"""From a manifest and a checkout to a new run folder, with stand-ins for the secrets in both."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TypeVar

from rashomon.claude.binary import Claude
from rashomon.files import MEGABYTE
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.runner.before.earlier_commit import earlier_checkout
from rashomon.store.history import new_run, now
from rashomon.store.records import decode, encode
from rashomon.store.run import RunFolder
from rashomon.system.scratch import remove_tree
from rashomon.system.secrets import Secrets
from rashomon.workspace.checkout import EXECUTABLE, Checkout
from rashomon.workspace.snapshot import require_objects, take_snapshot

T = TypeVar("T")


def create_run(manifest: Manifest, checkout: Checkout, claude: Claude) -> RunFolder:
    run = new_run(checkout.root)
    try:
        with run.exclusive():  # or `clean` would take a folder with no manifest for an orphan
            manifest = _with_snapshots(run, _lift_secret_files(checkout, manifest, claude.secrets), checkout)
            run.write_manifest(without_secrets(replace(manifest, created=now()), claude.secrets))
    except BaseException:
        remove_tree(run.path)
        raise
    return run


def require_snapshots(run: RunFolder, manifest: Manifest) -> None:
    """Refuse a run whose trials can no longer be made, because the user's repository has changed."""
    tests = [task.hidden_tests.commit for task in manifest.suite.tasks if task.hidden_tests]
    require_objects(run.objects, (manifest.snapshot, *manifest.past_snapshots), tests)


def without_secrets(record: T, secrets: Secrets) -> T:
    return decode(type(record), json.loads(secrets.redact_known(encode(record))))


def _with_snapshots(run: RunFolder, manifest: Manifest, checkout: Checkout) -> Manifest:
    history = manifest.suite.history
    earlier = tuple(
        take_snapshot(earlier_checkout(checkout, manifest, start)[0], run.objects, history, start)
        for start in sorted({task.start for task in manifest.suite.tasks} - {""})
    )
    return replace(manifest, snapshot=take_snapshot(checkout, run.objects, history), past_snapshots=earlier)


def _lift_secret_files(checkout: Checkout, manifest: Manifest, secrets: Secrets) -> Manifest:
    """Move each uncommitted file that holds a secret from the snapshot, which would store it as it
    is, to the manifest."""
    lifted = []
    for name, entry in list(checkout.entries.items()):
        if entry.source and entry.source.stat().st_size <= MEGABYTE:
            file = File.of(name, entry.source.read_bytes(), entry.mode == EXECUTABLE)
            if secrets.redact_known(file.text) != file.text:
                lifted.append(file)
                del checkout.entries[name]
    return replace(manifest, shared_files=tuple(lifted))
