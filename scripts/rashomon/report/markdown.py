"""The report as a pull-request comment."""

from __future__ import annotations

from rashomon.experiment.summary import Summary
from rashomon.markdown import fenced
from rashomon.report.text import render_text


def render_markdown(summary: Summary) -> str:
    return fenced(render_text(summary))
