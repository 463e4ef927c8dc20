"""What the two papers hold that needs a check."""

from sslkit.experiments.glr_mcc.published import cell_items
from sslkit.report.catalogue import claim_items

GROUPS = {
    "glr-mcc-eq": "Paper 1: equations",
    "glr-mcc-theorem": "Paper 1: theorems",
    "glr-mcc-cell": "Paper 1: table cells",
    "glr-mcc-claim": "Paper 1: claims",
    "sanfsp-eq": "Paper 2: equations",
    "sanfsp-theorem": "Paper 2: theorems",
    "sanfsp-claim": "Paper 2: claims",
}
NUMBERED = {"glr-mcc-eq": 16, "glr-mcc-theorem": 2, "sanfsp-eq": 29, "sanfsp-theorem": 4}


def required_items() -> list[str]:
    numbered = [f"{kind}-{n}" for kind, count in NUMBERED.items() for n in range(1, count + 1)]
    return numbered + cell_items() + claim_items()
