"""Writing a run's result, page and patch into its folder."""

from __future__ import annotations

from rashomon.files import write_atomic
from rashomon.report.html import render_html
from rashomon.report.result import as_json
from rashomon.report.section import section_of
from rashomon.store.records import encode
from rashomon.store.run import REPORT, RESULT
from rashomon.studies.summary import Summary


def publish(summary: Summary) -> Summary:
    run = summary.run
    for name, content in section_of(summary).files().items():
        write_atomic(run.path / name, content)
    write_atomic(run.path / RESULT, encode(as_json(summary)))
    write_atomic(run.path / REPORT, render_html(summary))
    return summary
