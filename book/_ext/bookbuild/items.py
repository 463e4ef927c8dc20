"""What the two papers hold that needs a check."""

from itertools import product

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
TABLES = {2: ("glr", "glr-mcc"), 3: ("glr", "glr-mcc"), 4: ("lnp", "glr-mcc")}


def required_items() -> list[str]:
    numbered = [f"{kind}-{n}" for kind, count in NUMBERED.items() for n in range(1, count + 1)]
    cells = [
        f"glr-mcc-cell-{table}-{dataset}-{method}-{share}"
        for table, methods in TABLES.items()
        for dataset, method, share in product(
            ("balance-scale", "sonar", "tic-tac-toe"), methods, (40, 60, 70)
        )
    ]
    return numbered + cells
