"""Find an item by its number in the paper: the finder's tables, and the same for the search."""

import json
from collections import Counter
from typing import Any, cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain

from sslkit.experiments.glr_mcc.published import CELLS
from sslkit.report.catalogue import CATALOGUE

from .build import Build
from .directives import Generated
from .items import ITEMS, Item
from .markup import table, text
from .scorecard import badge, collect


def verdict_badges(build: Build, item: Item) -> str:
    """An item's own verdict, or else the count of verdicts on its cells and on its claims."""
    entries = {entry.item: entry for entry in collect(build.runs)}
    if own := entries.get(item.id):
        return badge(own.kind, own.outcome)
    parts = {
        "cell": [cell.item for cell in CELLS if item.id == f"glr-mcc-table-{cell.table}"],
        "claim": [c.item for c in CATALOGUE[item.id].claims] if item.id in CATALOGUE else [],
    }
    return " ".join(
        badge(kind, f"{count} {noun}{'s' * (count > 1)}: {kind}")
        for noun, names in parts.items()
        for kind, count in Counter(entries[n].kind for n in names if n in entries).items()
    )


class Finder(Generated):
    """``{finder} PAPER KIND...``: a row for each item. One that has no anchor fails the build."""

    required_arguments = 2
    final_argument_whitespace = True

    def markdown(self, build: Build) -> str:
        paper, kinds = self.arguments[0], self.arguments[1].split()
        rows = [
            (
                f"[{item.name}](#{item.id})",
                text(item.subject),
                verdict_badges(build, item) or "makes no claim",
            )
            for item in ITEMS.values()
            if item.paper == paper and item.kind in kinds
        ]
        return table(["Item", "What it is", "Verdict"], rows)


def teach_the_search(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Sphinx's search drops numbers, so the search page gets the items as a list of its own."""
    if page != "search":
        return
    labels = cast(StandardDomain, app.env.get_domain("std")).labels
    items = [
        {"id": item.id, "page": labels[item.id][0], "label": item.label, "about": item.subject}
        for item in ITEMS.values()
        if item.id in labels
    ]
    items += [
        {
            "id": name,
            "page": docname,
            "label": f"Our Eq. {title}",
            "about": app.env.titles[docname].astext(),
        }
        for name, (docname, _, title) in labels.items()
        if name.startswith("eq-")
    ]
    app.add_js_file(None, body=f"const NUMBERED_ITEMS = {json.dumps(items)};")
    app.add_js_file("search.js", loading_method="defer")
