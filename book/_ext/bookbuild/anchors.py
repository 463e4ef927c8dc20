"""Give each item of the papers its anchor and its label, on the item itself.

The id of an item, such as ``sanfsp-eq-5``, is its anchor. Both that and ``check-sanfsp-eq-5``
are labels that lead to it.
"""

import re
from collections.abc import Iterator
from typing import cast

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.domains.std import StandardDomain
from sphinx.util import logging

from .build import Build, builds
from .finder import verdict_badges
from .items import ITEMS, WORDS, Item, paper_of
from .pages import check_label, verdict_label

TAG = re.compile(r"\\tag\{(\w+)\}")
BY_TAG = {item.tag: item for item in ITEMS.values() if item.tag}

logger = logging.getLogger(__name__)

Placed = Iterator[tuple[str, nodes.Element]]


def html(markup: str) -> nodes.raw:
    return nodes.raw("", markup, format="html")


def boxed(node: nodes.Element) -> nodes.Element:
    box = nodes.container(is_div=True)
    node.parent.replace(node, box)
    box += node
    return box


def equations(doctree: nodes.document) -> Placed:
    """A tag leaves the TeX, where a narrow screen would hide it, for a label above."""
    for block in list(doctree.findall(nodes.math_block)):
        tags = TAG.findall(block.astext())
        if len(tags) > 1:
            logger.warning(f"Give each of {tags} a display of its own", location=block)
        elif tags:
            block[:] = [nodes.Text(TAG.sub("", block.astext()).strip())]
            yield BY_TAG[tags[0]].id if tags[0] in BY_TAG else f"eq-{tags[0].lower()}", boxed(block)


def statements(doctree: nodes.document, paper: str | None) -> Placed:
    """The first quotation that opens with "Theorem 1", "Algorithm 1" or the like, in bold."""
    seen = set()
    for quote in list(doctree.findall(nodes.block_quote)):
        lead = quote.next_node(nodes.strong)
        found = lead and re.match(r"(Theorem|Algorithm|Table) (\d+)", lead.astext())
        name = found and f"{paper}-{found[1].lower()}-{found[2]}"
        if name and name in ITEMS and name not in seen:
            seen.add(name)
            yield name, boxed(quote)


def labelled(doctree: nodes.document) -> Placed:
    """A figure that has an item's id as its name, or the first table after such a label."""
    for name, node in list(doctree.ids.items()):
        if name in ITEMS and name in node["ids"]:
            node["ids"].remove(name)
            following = node.findall(nodes.Element, siblings=True, ascend=True)
            if isinstance(node, nodes.figure):
                yield name, node
            elif table := next(filter(is_table, following), None):
                yield name, boxed(table)


def is_table(node: nodes.Element) -> bool:
    if node.get("nb_element") == "cell_code_output":
        return any("<table" in raw.astext() for raw in node.findall(nodes.raw))
    return isinstance(node, nodes.table)


def cells_and_claims(doctree: nodes.document) -> list[str]:
    """Outputs mark these with ``data-item``. The first of each mark takes the anchor."""
    found: list[str] = []

    def anchored(mark: re.Match[str]) -> str:
        if mark[1] in found:
            return mark[0]
        found.append(mark[1])
        return f'id="{mark[1]}" {mark[0]}'

    for raw in doctree.findall(nodes.raw):
        raw[:] = [nodes.Text(re.sub(r'data-item="([\w.-]+)"', anchored, raw.astext()))]
    return found


def label_line(name: str, item: Item | None, build: Build, checks: set[str]) -> nodes.raw:
    if item is None:
        tag = name.removeprefix("eq-").upper()
        return html(f'<p class="item-label"><a href="#{name}">Our {WORDS["eq"]} {tag}</a></p>')
    tag = f' <span class="item-tag">({item.tag})</span>' if item.tag else ""
    badges = verdict_badges(build, item)
    if name in checks:
        badges = f'<a href="#{verdict_label(name)}" title="Go to the check">{badges}</a>'
    return html(
        f'<p class="item-label"><a href="#{name}">{item.label}</a>{tag} '
        f'<span class="item-verdict">{badges}</span></p>'
    )


def place_anchors(app: Sphinx, doctree: nodes.document) -> None:
    docname, build = app.env.docname, builds[app.env]
    domain = cast(StandardDomain, app.env.get_domain("std"))
    run = build.runs.get(docname)
    verdicts = (
        {entry["item"]: entry["title"] for _, entry in run.reported("scorecard")} if run else {}
    )

    def link(label: str, anchor: str, title: str) -> None:
        domain.anonlabels[label] = docname, anchor
        domain.labels[label] = docname, anchor, title

    # A verdict on anything that has no place of its own leads to the cell that gave it.
    for name, title in verdicts.items():
        if name not in ITEMS:
            link(check_label(name), verdict_label(name), title)
    placed = {name: verdicts.get(name, name) for name in cells_and_claims(doctree)}
    paper = paper_of(docname)
    for name, box in [*labelled(doctree), *equations(doctree), *statements(doctree, paper)]:
        item = ITEMS.get(name)
        if item and item.paper != paper:
            logger.warning(f"{item.label} is outside that paper's chapters", location=docname)
        box["ids"].insert(0, name)
        box["classes"] += ["item", f"item-{item.kind if item else 'eq'}"]
        box.insert(0, label_line(name, item, build, set(verdicts)))
        placed[name] = item.label if item else name.removeprefix("eq-").upper()
    for name, title in placed.items():
        link(name, name, title)
        link(check_label(name), name, title)
