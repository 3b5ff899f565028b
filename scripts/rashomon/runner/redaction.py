"""A run's inputs as they are stored: with stand-ins for secrets, which a trial gets back."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import TypeVar

from rashomon.files import MEGABYTE
from rashomon.host.checkout import Checkout
from rashomon.host.secrets import Secrets
from rashomon.store.manifest import Manifest
from rashomon.store.records import decode, encode
from rashomon.store.task import File

T = TypeVar("T")


def without_secrets(record: T, secrets: Secrets) -> T:
    return decode(type(record), json.loads(secrets.redact_known(encode(record))))


def lift_secret_files(checkout: Checkout, manifest: Manifest, secrets: Secrets) -> Manifest:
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
