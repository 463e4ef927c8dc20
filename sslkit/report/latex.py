"""Tables as LaTeX. Whatever a cell holds is set as text."""

import unicodedata
from collections.abc import Sequence

_SPECIAL = {character: f"\\{character}" for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these two would be read as arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "\N{NBSP}": "~",
    "\n": " ",
    "±": r"$\pm$",
    "−": "$-$",
    "←": r"$\leftarrow$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
}
_GREEK = {
    letter: f"$\\{name if letter.islower() else name.title()}$"
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
    for name in [unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")]
}
_ESCAPES = str.maketrans(_SPECIAL | _GREEK)


def booktabs(header: Sequence[str], rows: Sequence[Sequence[str]], note: str = "") -> str:
    r"""A ``tabular``, for a document with ``\usepackage{booktabs}``. The note is a comment."""
    head, *body = (
        " & ".join(cell.translate(_ESCAPES) for cell in row) + r" \\" for row in (header, *rows)
    )
    return "\n".join(
        [
            *(f"% {line}" for line in note.splitlines()),
            rf"\begin{{tabular}}{{{'l' * len(header)}}}",
            *(r"\toprule", head, r"\midrule", *body, r"\bottomrule"),
            "\\end{tabular}\n",
        ]
    )
