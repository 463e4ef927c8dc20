"""The book's Sphinx extension: runs notebooks through papermill, and reports on their runs."""

from sphinx.application import Sphinx

from . import build, commands, provenance, scorecard


def setup(app: Sphinx) -> None:
    app.add_config_value("notebook_packages", [], "env")
    app.add_config_value("notebook_longest_first", [], "env")
    app.add_config_value("notebook_reads", {}, "env")
    # After sphinx-external-toc, which reads the table of contents at priority 900.
    app.connect("config-inited", build.configure, priority=950)
    app.connect("env-get-outdated", build.execute_notebooks)
    app.connect("source-read", build.show_outputs)
    app.add_directive("provenance", provenance.Provenance)
    app.add_directive("reproductions", commands.Reproductions)
    app.add_directive("scorecard", scorecard.Scorecard)
    app.add_directive("scorecard-summary", scorecard.Summary)
    app.add_role("tally", scorecard.Tally())
    app.add_role("outcome", scorecard.Outcome())
