"""Every table and figure that can be reproduced by name."""

from sslkit.experiments.protocol import Protocol
from sslkit.report.glr_mcc import reproductions as glr_mcc
from sslkit.report.reproduction import Options, Reproduction
from sslkit.report.robust import reproductions as robust
from sslkit.report.sanfsp import reproductions as sanfsp

_REPRODUCTIONS: tuple[Reproduction, ...] = (
    # Paper 1, paper 2, then our own.
    *glr_mcc.REPRODUCTIONS,
    *sanfsp.REPRODUCTIONS,
    *robust.REPRODUCTIONS,
)

CATALOGUE = {reproduction.name: reproduction for reproduction in _REPRODUCTIONS}


def claim_items() -> list[str]:
    """The id of every claim, without running anything."""
    return list(dict.fromkeys(claim.item for entry in _REPRODUCTIONS for claim in entry.claims))


def recorded_protocols() -> dict[str, Protocol]:
    """Every protocol of the default and the full profile, by the name of its record."""
    return {
        protocol.name: protocol
        for entry in _REPRODUCTIONS
        for full in (False, True)
        for protocol in entry.protocols(Options(full=full))
    }
