"""The book's Sphinx extension: runs notebooks through papermill, and reports on their runs."""

from sphinx.application import Sphinx

from . import anchors, build, commands, downloads, explorers, figures, finder, provenance, scorecard


def setup(app: Sphinx) -> None:
    app.add_config_value("notebook_packages", [], "env")
    app.add_config_value("notebook_longest_first", [], "env")
    app.add_config_value("notebook_reads", {}, "env")
    # After sphinx-external-toc, which reads the table of contents at priority 900.
    app.connect("config-inited", build.configure, priority=950)
    app.connect("env-get-outdated", build.execute_notebooks)
    app.connect("source-read", build.show_outputs)
    app.connect("doctree-read", anchors.place_anchors, priority=400)
    # After Sphinx has found each image's file, at priority 500.
    app.connect("doctree-read", figures.frame_pictures, priority=600)
    app.connect("html-page-context", finder.teach_the_search)
    app.connect("build-finished", downloads.write_downloads)
    app.connect("html-page-context", explorers.add_to_page)
    app.add_directive("finder", finder.Finder)
    app.add_directive("provenance", provenance.Provenance)
    app.add_directive("reproductions", commands.Reproductions)
    app.add_directive("scorecard", scorecard.Scorecard)
    app.add_directive("scorecard-summary", scorecard.Summary)
    app.add_role("tally", scorecard.Tally())
    app.add_role("outcome", scorecard.Outcome())
