"""The section of the report for each study."""

from __future__ import annotations

from rashomon.report.section import Section
from rashomon.report.studies.audit import AuditSection
from rashomon.report.studies.blame import BlameSection
from rashomon.report.studies.compare import CompareSection
from rashomon.report.studies.triggers import TriggerSection
from rashomon.studies.summary import Summary

SECTIONS: dict[str, type[Section]] = {
    "compare": CompareSection,
    "triggers": TriggerSection,
    "blame": BlameSection,
    "audit": AuditSection,
}


def section_of(summary: Summary) -> Section:
    return SECTIONS[summary.manifest.study](summary)
