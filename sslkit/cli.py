"""The ``sslkit`` command."""

import argparse
import io
import sys
from collections.abc import Sequence

from sslkit.labelling.commands import add_commands


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A Windows console may have no α.
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    arguments = _parser(words).parse_args(words)
    try:
        return arguments.run(arguments)
    except (OSError, ValueError) as error:
        print(f"sslkit: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sslkit: interrupted. Every file written so far is complete.", file=sys.stderr)
        return 130


def _parser(words: list[str]) -> argparse.ArgumentParser:
    about = "Graph-based semi-supervised learning, and the replication of two papers on it."
    parser = argparse.ArgumentParser(prog="sslkit", description=about)
    commands = parser.add_subparsers(dest="command", required=True)
    add_commands(commands)
    reproduce = commands.add_parser("reproduce", help="recompute the book's tables and figures")
    if words[:1] == ["reproduce"]:  # The other commands need not wait for the experiments to load.
        from sslkit.report.command import configure

        configure(reproduce)
    return parser
