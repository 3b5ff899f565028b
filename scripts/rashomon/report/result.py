"""The report as JSON, and writing it into the run folder with the page and any patch."""

from __future__ import annotations

from typing import Any

from rashomon.files import write_atomic
from rashomon.report.contents import Lead
from rashomon.report.data import JSON_FORMAT, cost_json
from rashomon.report.html import render_html
from rashomon.report.section import section_of
from rashomon.report.sentences.rows import notes
from rashomon.store.records import encode
from rashomon.store.run import REPORT, RESULT
from rashomon.studies.summary import Summary


def as_json(summary: Summary) -> dict[str, Any]:
    section, lead = section_of(summary), Lead(summary)
    fields = {
        "format": JSON_FORMAT,
        "run": str(summary.run.path),
        "kind": summary.manifest.kind,
        "subject": summary.manifest.subject,
        "finished": summary.finished,
        "reason": lead.reason,
        "next_step": lead.next_step,
        **section.json(),
        "notes": list(filter(None, [lead.how_sure, *notes(summary)])),
        **cost_json(summary.spend),
        "report": str(summary.run.path / REPORT),
    }
    return dict(section.privacy.data(fields))


def publish(summary: Summary) -> Summary:
    run = summary.run
    for name, content in section_of(summary).files().items():
        write_atomic(run.path / name, content)
    write_atomic(run.path / RESULT, encode(as_json(summary)))
    write_atomic(run.path / REPORT, render_html(summary))
    return summary
