"""Every table and figure that can be reproduced by name."""

from sslkit.experiments.study import Study
from sslkit.report.glr_mcc import reproductions as glr_mcc
from sslkit.report.reproduction import Options
from sslkit.report.robust import reproductions as robust
from sslkit.report.sanfsp import reproductions as sanfsp

CATALOGUE = {
    entry.name: entry for study in (glr_mcc, sanfsp, robust) for entry in study.REPRODUCTIONS
}


def claim_items() -> list[str]:
    """The id of every claim, without running anything."""
    return list(dict.fromkeys(c.item for entry in CATALOGUE.values() for c in entry.claims))


def recorded_studies() -> dict[str, Study]:
    """Every study of the default and the full profile, by the name of its record."""
    return {
        study.name: study
        for entry in CATALOGUE.values()
        for full in (False, True)
        for study in entry.studies(Options(full=full))
    }
