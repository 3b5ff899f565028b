"""Writing a run's result, page and patch into its folder."""

from __future__ import annotations

from rashomon.files import write_atomic
from rashomon.report.data import as_json
from rashomon.report.html import render_html
from rashomon.store.records import encode
from rashomon.store.run import REPORT, RESULT, RunFolder
from rashomon.studies.patch import PATCH, removal_patch
from rashomon.studies.summary import Summary, summarise


def publish(run: RunFolder) -> Summary:
    summary = summarise(run)
    if summary.hunt and summary.hunt.culprit:
        write_atomic(run.path / PATCH, removal_patch(summary.manifest, summary.hunt.culprit))
    write_atomic(run.path / RESULT, encode(as_json(summary)))
    write_atomic(run.path / REPORT, render_html(summary))
    return summary
