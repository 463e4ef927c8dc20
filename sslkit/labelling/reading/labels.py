"""Turn labels, as people type them, into class numbers."""

import re
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np

from sslkit.arrays import Ints
from sslkit.datasets.folder import natural_order
from sslkit.labelling.reading.contents import Contents, folded, loosely, quoted, tidy
from sslkit.labelling.reading.options import ReadOptions, listed
from sslkit.labelling.reading.values import ERRORS, MISSING

NO_LABEL = (MISSING | {"unlabelled", "unlabeled", "??", "???", "tbd"}) - {"nat", "inf", "infinity"}
WORDS = ("unknown", "missing")
TWO_LETTERS = "[a-z]{1,2}"
SUGGEST = "`sslkit suggest` lists the rows to label first"


def encode_labels(
    contents: Contents, options: ReadOptions, *, need_labels: bool
) -> tuple[Ints, list[str]]:
    """Return each row's class number, or -1 for none, and the classes' names."""
    tidied = {label: tidy(label) for label in set(contents.labels)}
    labels = [tidied[label] for label in contents.labels]
    counts = Counter(labels)
    markers = _markers(counts, options, contents)
    given = {name: count for name, count in counts.items() if name and name not in markers}
    spelling = _spellings(given, options, contents)
    classes = sorted(set(spelling.values()), key=_class_order)
    number = {name: index for index, name in enumerate(classes)}
    y = np.array([number[spelling[label]] if label in spelling else -1 for label in labels], int)
    if need_labels and len(classes) < 2 and not contents.problems:
        found = f"Only the class {quoted(classes)} has labels" if classes else "No row has a label"
        fix = f"Set unlabelled='blank' if {quoted(markers)} is a class" if markers else SUGGEST
        contents.problems.append(f"{found}, and two classes are needed. {fix}.")
    if len(classes) > max(20, len(y) / 2):
        contents.problems.append(
            f"There are {len(classes):,} different labels in {len(y):,} rows, so they look like "
            "ids or measurements. Set label_column or labels_array to the classes."
        )
    notes = contents.notes
    notes += [
        f"The label {m!r} means no label ({counts[m]:,} rows; see unlabelled)." for m in markers
    ]
    notes += [
        f"The label {old!r} is read as {new!r}." for old, new in spelling.items() if old != new
    ]
    sizes = np.bincount(y[y >= 0])
    if single := [name for name, size in zip(classes, sizes, strict=True) if size == 1]:
        notes.append(f"One label only, so never tested (check the spelling): {quoted(single)}.")
    return y, classes


def _markers(counts: Counter[str], options: ReadOptions, contents: Contents) -> list[str]:
    """The labels that mean "no label". One that could as well be a class becomes a problem."""
    names = [name for name in counts if name]
    if options.unlabelled != "":
        told = [] if options.unlabelled == "blank" else listed(options.unlabelled)
        meant = {_meaning(tidy(name)) for name in (*told, str(options.unlabelled))} - {"blank"}
        return [name for name in names if _meaning(name) in meant]
    suspects = [name for name in names if folded(name) in NO_LABEL or _meaning(name) == -1]
    others = {_meaning(name) for name in names if name not in suspects}
    markers = []
    for name in suspects:
        meaning = _meaning(name)
        # Whoever leaves most unlabelled rows blank has little need of another marker.
        rare = counts[name] <= counts[""]
        most = 2 * counts[name] > counts.total()
        if meaning == _meaning(contents.marker):
            is_class, doubt = False, False
        elif meaning == -1:
            signed = others <= {0, 1} or any(isinstance(n, Decimal) and n < 0 for n in others)
            is_class, doubt = others == {1}, rare or (signed and not most)
        elif meaning == "na":  # North America, Namibia and sodium
            is_class, doubt = (
                False,
                name == "Na" or all(re.fullmatch(TWO_LETTERS, str(n)) for n in others),
            )
        else:
            is_class = (meaning == "-" and "+" in others) or (meaning == "none" and rare)
            doubt = meaning in ("none", *ERRORS - {"#n/a"}) or (meaning in WORDS and not most)
        if is_class:
            contents.notes.append(f"{name!r} is a class. If it is not, set unlabelled={name!r}.")
            continue
        markers.append(name)
        if doubt:
            what = "a spreadsheet error" if meaning in ERRORS else "a class"
            contents.problems.append(
                f"The label {name!r} ({counts[name]:,} rows) may be {what}. Set "
                f"unlabelled={name!r} if it means no label, or unlabelled='blank' if it is a class."
            )
    return markers


def _meaning(label: str) -> Decimal | str:
    """What a label says, apart from its letter case and the way a number is written."""
    label = folded(label)
    if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]*)?", label):
        return Decimal(label.replace(",", "."))
    return label


def _class_order(label: str) -> tuple[bool, object, str]:
    """Numbers first, by value, and then names, with "site 2" before "site 10"."""
    meaning = _meaning(label)
    is_name = isinstance(meaning, str)
    return is_name, natural_order(meaning) if is_name else meaning, label


def _spellings(counts: dict[str, int], options: ReadOptions, contents: Contents) -> dict[str, str]:
    """Map each label to its class. Merged labels take their commonest spelling."""
    groups = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups[label if options.similar_labels == "keep" else _meaning(loosely(label))].append(
            label
        )
    for group in groups.values():
        if len(group) > 1 and options.similar_labels == "refuse":
            contents.problems.append(
                f"The labels {quoted(group)} differ only in how they are written. Set "
                "similar_labels='merge' if they are one class, or 'keep' if they are not."
            )
    return {label: group[0] for group in groups.values() for label in group}
