"""The table of what ``sslkit reproduce`` can make, taken from the command's own catalogue."""

from sslkit.report.catalogue import CATALOGUE

from .build import Build
from .directives import Generated
from .markup import table, text


class Reproductions(Generated):
    def markdown(self, build: Build) -> str:
        rows = [(f"`{name}`", text(entry.title)) for name, entry in CATALOGUE.items()]
        return table(["Name", "What it makes"], rows)
