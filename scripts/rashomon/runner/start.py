"""From a manifest and a checkout to a new run folder, with stand-ins for the secrets in both."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TypeVar

from rashomon.files import MEGABYTE
from rashomon.host.checkout import Checkout
from rashomon.host.claude import Claude
from rashomon.host.scratch import remove_tree
from rashomon.host.secrets import Secrets
from rashomon.host.snapshot import take_snapshot
from rashomon.runner.past import past_checkout
from rashomon.store.history import new_run, now
from rashomon.store.manifest import Manifest
from rashomon.store.records import decode, encode
from rashomon.store.run import RunFolder
from rashomon.store.task import File

T = TypeVar("T")


def create_run(manifest: Manifest, checkout: Checkout, claude: Claude) -> RunFolder:
    run, history = new_run(checkout.root), manifest.suite.history
    try:
        manifest = _lift_secret_files(checkout, manifest, claude.secrets)
        snapshot = take_snapshot(checkout, run.objects, history)
        past = tuple(
            take_snapshot(past_checkout(checkout, manifest, start)[0], run.objects, history, start)
            for start in sorted({task.start for task in manifest.suite.tasks} - {""})
        )
        manifest = replace(manifest, snapshot=snapshot, past_snapshots=past, created=now())
        run.write_manifest(without_secrets(manifest, claude.secrets))
    except BaseException:
        remove_tree(run.path)
        raise
    return run


def without_secrets(record: T, secrets: Secrets) -> T:
    return decode(type(record), json.loads(secrets.redact_known(encode(record))))


def _lift_secret_files(checkout: Checkout, manifest: Manifest, secrets: Secrets) -> Manifest:
    """Move each uncommitted file that holds a secret from the snapshot, which would store it as it
    is, to the manifest."""
    lifted = []
    for name, entry in list(checkout.entries.items()):
        if entry.source and entry.source.stat().st_size <= MEGABYTE:
            file = File.of(name, entry.source.read_bytes(), entry.mode == "100755")
            if secrets.redact_known(file.text) != file.text:
                lifted.append(file)
                del checkout.entries[name]
    return replace(manifest, shared_files=tuple(lifted))
