"""Every study, by the name that a run folder stores."""

from __future__ import annotations

from rashomon.audit.section import AuditSection
from rashomon.blame.section import BlameSection
from rashomon.errors import UserError
from rashomon.improve.section import ImproveSection
from rashomon.model.manifest import Manifest
from rashomon.probe.section import ProbeSection
from rashomon.report.section import Section
from rashomon.report.studies.compare import CompareSection
from rashomon.report.studies.triggers import TriggerSection
from rashomon.store.run import RunFolder
from rashomon.studies.study import Study
from rashomon.studies.summary import Summary, read_summary

# Each section names its study.
STUDIES: dict[str, type[Section]] = {
    "compare": CompareSection,
    "triggers": TriggerSection,
    "blame": BlameSection,
    "audit": AuditSection,
    "improve": ImproveSection,
    "probe": ProbeSection,
}


def study_of(manifest: Manifest) -> Study:
    if manifest.study not in STUDIES:
        raise UserError(f"This Rashomon has no study named {manifest.study!r}. Upgrade to open the run.")
    return STUDIES[manifest.study].study_type(manifest)


def summarise(run: RunFolder) -> Summary:
    study = study_of(run.manifest())
    return read_summary(run, study, STUDIES[study.manifest.study])
