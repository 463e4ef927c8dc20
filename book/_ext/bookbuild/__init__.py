"""The book's Sphinx extension: runs notebooks through papermill, and reports on their runs."""

from sphinx.application import Sphinx

from . import build


def setup(app: Sphinx) -> None:
    app.add_config_value("notebook_folders", ["notebooks", "book"], "env")
    app.add_config_value("notebook_profiles", "notebooks/profiles.yml", "env")
    app.add_config_value("notebook_source", "sslkit", "env")
    app.add_config_value("notebook_data", ["data"], "env")
    app.add_config_value("notebook_records", "data/records", "env")
    app.add_config_value("notebook_packages", [], "env")
    app.add_config_value("notebook_longest_first", [], "env")
    # After sphinx-external-toc, which reads the table of contents at priority 900.
    app.connect("config-inited", build.configure, priority=950)
    app.connect("env-get-outdated", build.execute_notebooks)
    app.connect("source-read", build.show_outputs)
