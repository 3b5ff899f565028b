"""The knowledge base on disk. Its lock and backup are in `.rashomon/`, out of the team's sight."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path

from rashomon.authoring.knowledge import Knowledge, parse_knowledge, to_document
from rashomon.errors import UserError
from rashomon.files import read_bytes, write_atomic
from rashomon.instructions.documents import DOCUMENT_LIMIT, read_document
from rashomon.instructions.yaml_reader import parse_yaml
from rashomon.instructions.yaml_writer import as_yaml
from rashomon.store.home import HOME, home_lock

KNOWLEDGE_FILE = Path(".claude", ".rashomon", "prompt-knowledge.yaml")
BACKUP_FILE = Path(HOME, "prompt-knowledge.yaml.bak")


def load(root: Path) -> Knowledge | None:
    """None where the project has no knowledge base."""
    path = root / KNOWLEDGE_FILE
    if not os.path.lexists(path):
        return None
    try:
        return parse_knowledge(read_document(path), str(path))
    except UserError as error:
        backup = f", or copy {root / BACKUP_FILE} over it" if (root / BACKUP_FILE).exists() else ""
        raise UserError(
            f"{error} The file is left as it is. Mend it, restore it from Git{backup}."
        ) from error


def initialize(root: Path) -> bool:
    """Whether the file had to be created."""
    with home_lock(root, "knowledge"):
        is_new = load(root) is None
        if is_new:
            save(root, Knowledge((), {}, {}))
        return is_new


@contextmanager
def editing(root: Path) -> Iterator[Knowledge]:
    """The current contents, with other writers kept out until the block, which calls `save`, ends."""
    with home_lock(root, "knowledge"):
        knowledge = load(root)
        if knowledge is None:
            raise UserError("This project has no knowledge base. Start one with `rashomon knowledge init`.")
        yield knowledge


def save(root: Path, knowledge: Knowledge) -> None:
    path = (root / KNOWLEDGE_FILE).resolve()  # a link stays a link
    document = to_document(knowledge, datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"))
    data = as_yaml(document, width=100).encode()
    # Never write what the next command would call damaged.
    source = "The change is refused. The knowledge base with it"
    if len(data) > DOCUMENT_LIMIT:
        raise UserError(f"{source} would be over {DOCUMENT_LIMIT:,} bytes. Shorten the entry.")
    parse_knowledge(parse_yaml(data, source), source)
    if path.exists() and path.stat().st_size:  # an emptied file must not wipe the last good copy
        _back_up(root, read_bytes(path), data)
    write_atomic(path, data)


def _back_up(root: Path, old: bytes, new: bytes) -> None:
    write_atomic(root / BACKUP_FILE, old)
    if old.count(b"#") > new.count(b"#"):  # comments are lost, and the next write replaces that backup
        write_atomic((root / BACKUP_FILE).with_suffix(f".{hashlib.sha256(old).hexdigest()[:8]}.bak"), old)
