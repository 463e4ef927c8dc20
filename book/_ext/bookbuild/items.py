"""What the two papers hold: everything that they number, and everything that needs a check."""

from dataclasses import dataclass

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
# A paper's prefix starts the ids of its items, and the names of its chapters.
PAPERS = {"glr-mcc": "paper 1", "sanfsp": "paper 2"}
# In the chapters' TeX, \tag{Y5} is Eq. 5 of Yang et al., and \tag{T5} that of Tao et al.
TAG_LETTERS = {"glr-mcc": "Y", "sanfsp": "T"}
WORDS = {
    "eq": "Eq.",
    "theorem": "Theorem",
    "algorithm": "Algorithm",
    "table": "Table",
    "figure": "Figure",
}

# In each paper's own order, from number 1.
_SUBJECTS = {
    ("glr-mcc", "eq"): [
        "Fit plus smoothness",
        "GLR's objective",
        "The Laplacian identity",
        "GLR's objective in matrix form",
        "GLR's solution",
        "Correntropy",
        "Sample correntropy",
        "GLR-MCC's objective",
        "The kernel as an envelope of parabolas",
        "The augmented objective",
        "The objective as a supremum",
        "The two maxima are equal",
        "The half-quadratic step",
        "The reweighted Laplacian",
        "The update",
        "The multi-class update",
    ],
    ("glr-mcc", "theorem"): ["The kernel has a convex conjugate", "The objective converges"],
    ("glr-mcc", "algorithm"): ["GLR-MCC, with scores rounded to labels"],
    ("glr-mcc", "table"): [
        "The data sets",
        "GLR and GLR-MCC with clean labels",
        "GLR and GLR-MCC with wrong labels",
        "LNP and GLR-MCC with wrong labels",
    ],
    ("glr-mcc", "figure"): [
        "Cropped and occluded faces",
        "Occlusion and wrong labels on ORL",
        "Occlusion and wrong labels on FRGC",
    ],
    ("sanfsp", "eq"): [
        "Distance to a feature space",
        "Projection on a line",
        "Projection on a plane",
        "Projection on any feature space",
        "The sparse coding problem",
        "One point's propagation step",
        "The propagation in matrix form",
        "The propagation's fixed point",
        "The multi-class closed form",
        "Embedding error of the whole reconstruction",
        "Embedding error of each feature space",
        "The first smoothness penalty",
        "The second smoothness penalty",
        "The regularised objective",
        "The decision rule",
        "Sparse coding over points",
        "The local regression",
        "The local regression's solution",
        "The local Laplacian",
        "The objective with both Laplacians",
        "A new point's objective",
        "A new point's score",
        "That score as a least-squares fit",
        "The sparsity concentration index",
        "The first penalty as a quadratic form",
        "The second penalty as a quadratic form",
        "Projection on a plane, in label space",
        "Projection on any feature space, in label space",
        "The penalty for any feature space",
    ],
    ("sanfsp", "theorem"): [
        "The propagation converges",
        "Labels are linear in the features",
        "Both penalties are Laplacian forms",
        "The closed form minimises the objective",
    ],
    ("sanfsp", "table"): ["The SANFSP algorithm"],
    ("sanfsp", "figure"): [
        "Projections on a line and on a plane",
        "Two moons",
        "Sample faces",
        "Error on four sets of faces",
        "Noisy and occluded faces",
        "Accuracy under noise",
        "Accuracy under occlusion",
        "Objects of COIL-20",
        "Digits of USPS",
    ],
}


@dataclass(frozen=True)
class Item:
    """One numbered equation, theorem, algorithm, table or figure."""

    paper: str
    kind: str
    number: int
    subject: str

    @property
    def id(self) -> str:
        return f"{self.paper}-{self.kind}-{self.number}"

    @property
    def name(self) -> str:
        return f"{WORDS[self.kind]} {self.number}"

    @property
    def label(self) -> str:
        return f"{self.name} of {PAPERS[self.paper]}"

    @property
    def tag(self) -> str:
        return f"{TAG_LETTERS[self.paper]}{self.number}" if self.kind == "eq" else ""


ITEMS = {
    item.id: item
    for (paper, kind), subjects in _SUBJECTS.items()
    for item in (Item(paper, kind, *numbered) for numbered in enumerate(subjects, start=1))
}


def paper_of(docname: str) -> str | None:
    """The prefix of the paper that a page belongs to."""
    return next((p for p in PAPERS if docname.rpartition("/")[2].startswith(f"{p}-")), None)


def required_items() -> list[str]:
    numbered = [item.id for item in ITEMS.values() if item.kind in ("eq", "theorem")]
    return numbered + cell_items() + claim_items()
