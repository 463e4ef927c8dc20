"""The scorecard: each verdict that a notebook gave, linked to its item."""

import re
from collections import Counter
from dataclasses import dataclass, field

from docutils import nodes
from sphinx.util import logging
from sphinx.util.docutils import SphinxRole

from .build import Build, builds
from .directives import Generated
from .execution import Run
from .items import GROUPS, required_items
from .markup import table, text
from .pages import check_label

# An outcome is counted and coloured by the longest of these that it starts with.
KINDS = {
    "holds": "agrees",
    "within 2 points": "agrees",
    "definition": "neutral",
    "undecided": "neutral",
    "depends on the reading": "amended",
    "holds once repaired": "amended",
    "under-specified": "amended",
    "misprinted": "amended",
    "outside 2 points": "disagrees",
    "false": "disagrees",
    "does not hold": "disagrees",
}

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Entry:
    item: str
    title: str
    outcome: str
    note: str
    ran_a_check: bool
    readings: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> str:
        return max(filter(self.outcome.startswith, KINDS), key=len, default=self.outcome)


def collect(runs: dict[str, Run]) -> list[Entry]:
    return [
        Entry(**verdict, ran_a_check=any("✓" in out.get("text", "") for out in run.outputs[cell]))
        for run in runs.values()
        for cell, verdict in run.reported("scorecard")
    ]


def faults(entries: list[Entry], required: list[str]) -> list[str]:
    """Why the scorecard cannot be trusted, if it cannot."""
    counts = Counter(entry.item for entry in entries)
    found = [f"{item} has no check" for item in required if item not in counts]
    found += [f"{item} has {count} verdicts" for item, count in counts.items() if count > 1]
    for entry in entries:
        if entry.item not in required and entry.item.startswith(tuple(GROUPS)):
            found.append(f"{entry.item} is not declared")
        if re.search(r"-(eq|theorem)-\d+$", entry.item) and not entry.ran_a_check:
            found.append(f"{entry.item} has its verdict from a cell that ran no check")
    return found


def select(build: Build, prefix: str) -> list[Entry]:
    """The entries whose item is ``prefix``, or starts with it and a hyphen."""
    chosen = [e for e in collect(build.runs) if f"{e.item}-".startswith(f"{prefix}-")]
    if not chosen and build.whole_book:
        logger.warning(f"No verdict is named like {prefix!r}")
    return chosen


def badge(kind: str, label: str) -> str:
    return f'<span class="outcome {KINDS.get(kind, "neutral")}">{text(label)}</span>'


class Scorecard(Generated):
    """``{scorecard} PREFIX``: a row for each verdict. Numbered items go in numerical order."""

    required_arguments = 1

    def markdown(self, build: Build) -> str:
        entries = select(build, self.arguments[0])
        if self.arguments[0].endswith(("-eq", "-theorem")):
            entries.sort(key=lambda entry: int(entry.item.rpartition("-")[2]))
        rows = [
            (f"[{text(e.title)}](#{check_label(e.item)})", badge(e.kind, e.outcome), text(e.note))
            for e in entries
        ]
        return table(["Item", "Verdict", "What the check found"], rows)


class Summary(Generated):
    """``{scorecard-summary}``: the counts of each outcome. Warns of any item with no check."""

    def markdown(self, build: Build) -> str:
        if build.whole_book:
            for fault in faults(collect(build.runs), required_items()):
                logger.warning(f"Scorecard: {fault}", location=self.get_location())
        rows = []
        for prefix, title in GROUPS.items():
            counts = Counter(entry.kind for entry in select(build, prefix))
            kinds = [kind for kind in dict.fromkeys([*KINDS, *counts]) if counts[kind]]
            badges = " ".join(badge(kind, f"{kind}: {counts[kind]}") for kind in kinds)
            rows.append((f"[{title}](#scorecard-{prefix})", str(counts.total()), badges))
        return table(["What was checked", "Items", "Verdicts"], rows)


class Tally(SphinxRole):
    """``{tally}`PREFIX``` counts verdicts; ``{tally}`PREFIX: holds, definition``` those kinds.

    ``PREFIX/favourable`` counts the outcomes under that reading alone.
    """

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        prefix, _, wanted = self.text.partition(":")
        kinds = [kind.strip() for kind in wanted.split(",") if kind.strip()]
        if unknown := set(kinds) - set(KINDS):
            logger.warning(f"Unknown outcomes {sorted(unknown)}", location=self.get_location())
        prefix, _, reading = prefix.partition("/")
        found = [
            e.readings[reading] if reading else e.kind for e in select(builds[self.env], prefix)
        ]
        return [nodes.Text(str(sum(not kinds or kind in kinds for kind in found)))], []


class Outcome(SphinxRole):
    """``{outcome}`ITEM```: one item's outcome, in words."""

    def run(self) -> tuple[list[nodes.Node], list[nodes.system_message]]:
        outcomes = [entry.outcome for entry in select(builds[self.env], self.text)]
        return [nodes.Text(", ".join(outcomes))], []
