"""Turn labels, as people type them, into class numbers."""

import re
from collections import Counter, defaultdict
from decimal import Decimal

import numpy as np

from sslkit.arrays import Ints
from sslkit.datasets.folder import natural_order
from sslkit.datasets.own.contents import Contents, quoted, tidy
from sslkit.datasets.own.options import ReadOptions

OFTEN_MEANS_UNLABELLED = {"-1", "na", "n/a", "nan", "null", "none", "?", "unknown", "unlabelled"}


def encode_labels(contents: Contents, options: ReadOptions) -> tuple[Ints, list[str], list[str]]:
    """Return each row's class number (-1 for none), the classes' names, and notes for the user."""
    labels = [tidy(label) for label in contents.labels]
    marker = tidy(str(options.unlabelled)) or contents.marker
    counts = Counter(labels)
    if not marker and "" not in counts and _meaning("-1") in map(_meaning, counts):
        raise ValueError(
            "No label is blank and some are -1. Set unlabelled=-1 if that marks the rows with no "
            "label, or unlabelled='blank' if it is a class."
        )
    marked = [name for name in counts if marker != "blank" and _meaning(name) == _meaning(marker)]
    spelling = _spellings({n: c for n, c in counts.items() if n and n not in marked}, options)
    classes = sorted(set(spelling.values()), key=_class_order)
    if len(classes) < 2:
        found = f"Only the class {quoted(classes)} has labels" if classes else "No row has a label"
        fix = f" {marker} marks unlabelled rows: set unlabelled='blank' if it is a class."
        raise ValueError(f"{found}, and two classes are needed.{fix if any(marked) else ''}")
    number = {name: index for index, name in enumerate(classes)}
    y = np.array([number[spelling[label]] if label in spelling else -1 for label in labels])

    sizes = np.bincount(y[y >= 0])
    if len(classes) > max(20, len(y) / 2):
        raise ValueError(
            f"There are {len(classes):,} different labels in {len(y):,} rows, so they look like "
            "ids or measurements. Set label_column or labels_array to the classes."
        )
    notes = [f"The label {name!r} is read as no label." for name in marked if name]
    notes += [
        f"The label {old!r} is read as {new!r}." for old, new in spelling.items() if old != new
    ]
    notes += [
        f"{name!r} is read as a class. If it means no label, set unlabelled={name!r}."
        for name in classes
        if name.casefold() in OFTEN_MEANS_UNLABELLED
    ]
    if single := [name for name, size in zip(classes, sizes, strict=True) if size == 1]:
        notes.append(
            f"One label only, so used but never tested (check the spelling): {quoted(single)}."
        )
    return y, classes, notes


def _meaning(label: str) -> Decimal | str:
    """What a label says, apart from its letter case and the way a number is written."""
    if re.fullmatch(r"[-+]?[0-9]+([.,][0-9]*)?", label):
        return Decimal(label.replace(",", "."))
    return label.casefold()


def _class_order(label: str) -> tuple[bool, object, str]:
    """Numbers first, by value, and then names, with "site 2" before "site 10"."""
    meaning = _meaning(label)
    is_name = isinstance(meaning, str)
    return is_name, natural_order(meaning) if is_name else meaning, label


def _spellings(counts: dict[str, int], options: ReadOptions) -> dict[str, str]:
    """Map each label to its class. Merged labels take their commonest spelling."""
    groups = defaultdict(list)
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        groups[label if options.similar_labels == "keep" else _meaning(label)].append(label)
    for group in groups.values():
        if len(group) > 1 and options.similar_labels == "refuse":
            raise ValueError(
                f"The labels {quoted(group)} differ only in how they are written. Set "
                "similar_labels='merge' if they are one class, or 'keep' if they are not."
            )
    return {label: group[0] for group in groups.values() for label in group}
