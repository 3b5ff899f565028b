"""The frame of a self-contained page, with no script."""

from __future__ import annotations

import base64
import hashlib
from pathlib import Path

from rashomon.report.html.markup import Html, tag


def page(title: str, body: Html, *more_styles: Path) -> str:
    style = "".join(
        path.read_text("utf-8") for path in (Path(__file__).with_name("report.css"), *more_styles)
    )
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    # A second line of defence: were any text to become markup, it could neither run nor fetch.
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{digest}'; base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n<style>{style}</style></head>\n<body>{body}</body></html>\n"
    )
