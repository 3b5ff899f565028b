"""The report as one self-contained page."""

from __future__ import annotations

from html import escape

from rashomon.experiment.summary import Summary
from rashomon.report.text import render_text


def render_html(summary: Summary) -> str:
    return f'<!doctype html><meta charset="utf-8"><title>Rashomon</title><pre>{escape(render_text(summary))}</pre>'
