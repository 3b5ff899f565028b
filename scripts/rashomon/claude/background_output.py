"""What a background command printed. Claude Code keeps that in a file, which it deletes when it exits."""

from __future__ import annotations

from contextlib import suppress

from rashomon.files import real_path

_LAST_BYTES = 100_000  # an error comes last


def background_output(file: str, temp_folder: str) -> str:
    """The agent can write in its temp folder, so a link that leads out of it is not followed."""
    path = real_path(file)
    with suppress(OSError):
        if path.is_relative_to(real_path(temp_folder)) and path.is_file():
            with path.open("rb") as stream:
                stream.seek(max(path.stat().st_size - _LAST_BYTES, 0))
                return stream.read(_LAST_BYTES).decode("utf-8", "replace")
    return ""
