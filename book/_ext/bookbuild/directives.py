"""The base of the directives that write part of a page from the build's results."""

from docutils import nodes
from docutils.statemachine import StringList
from sphinx.util.docutils import SphinxDirective

from .build import Build, builds


class Generated(SphinxDirective):
    def markdown(self, build: Build) -> str:
        raise NotImplementedError

    def run(self) -> list[nodes.Node]:
        holder = nodes.container(classes=[self.name])
        lines = StringList(self.markdown(builds[self.env]).splitlines())
        self.state.nested_parse(lines, self.content_offset, holder)
        return [holder]
