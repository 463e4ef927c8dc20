"""The ``sslkit`` command: the book's tables and figures without Jupyter."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import matplotlib
import pandas as pd

from sslkit.experiments.runner import Results, run
from sslkit.files import replacing
from sslkit.labelling.commands import add_commands
from sslkit.report.catalogue import CATALOGUE
from sslkit.report.provenance import Notice, figure_or_notice, provenance
from sslkit.report.reproduction import Options, Reproduction
from sslkit.report.tables import Table, judge


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command != "reproduce":
        return arguments.run(arguments)
    if unknown := [name for name in arguments.names if name not in CATALOGUE]:
        parser.error(f"unknown name {unknown[0]!r}. The names are: {', '.join(CATALOGUE)}")
    matplotlib.use("Agg")
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        done: dict[str, Results] = {}
        complete = [
            _reproduce(entry, _results(entry, arguments, done), arguments.out)
            for entry in (CATALOGUE[name] for name in arguments.names or CATALOGUE)
        ]
    except (OSError, ValueError) as error:
        print(f"sslkit: error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("sslkit: interrupted. Every file written so far is complete.", file=sys.stderr)
        return 130
    # A figure that was asked for by name and could not be drawn is a failure.
    return 1 if arguments.names and not all(complete) else 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="sslkit", description=__doc__)
    names = "\n".join(f"  {name:28}{entry.title}" for name, entry in CATALOGUE.items())
    commands = parser.add_subparsers(dest="command", required=True)
    add_commands(commands)
    command = commands.add_parser(
        "reproduce",
        help="recompute tables and figures",
        description="Write NAME.csv, with a row for each trial, and for a figure NAME.png.",
        epilog=f"names:\n{names}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = command.add_argument
    add("names", nargs="*", metavar="NAME", help="what to reproduce (default: everything)")
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--n-trials", type=int, metavar="N", help="default: as many as the paper ran")
    add("--seed", type=int, help="seed of the splits and corruptions (default: the book's)")
    add("--n-jobs", type=int, default=-1, metavar="N", help="workers (default: every core)")
    add("--full", action="store_true", help="use all of PIE in paper 2, not one pose")
    add("--frgc", default="", metavar="DIR", help="FRGC faces, a sub-folder for each person")
    add("--save-to", default="", metavar="DIR", help="also write the trials as records")
    return parser


def _results(
    entry: Reproduction, arguments: argparse.Namespace, done: dict[str, Results]
) -> Results:
    """Run the protocols that an earlier name has not already put in ``done``."""
    protocols = entry.protocols(Options(arguments.full, arguments.frgc))
    for protocol in protocols:
        if protocol.name not in done:
            done[protocol.name] = run(
                [protocol],
                n_trials=arguments.n_trials,
                seed=arguments.seed,
                n_jobs=arguments.n_jobs,
                verbose=1,
                save_to=arguments.save_to,
            )
    return Results.join([done[protocol.name] for protocol in protocols])


def _reproduce(entry: Reproduction, results: Results, out: Path) -> bool:
    """Print and write one table or figure, and say whether it could be made."""
    print(f"{entry.name}: {entry.title}", end="\n\n")
    trials, notice = results.trials, provenance(results)
    figure = figure_or_notice(partial(entry.draw, trials)) if entry.draw else None
    if isinstance(figure, Notice):
        print(figure, end="\n\n")
        return False
    table = entry.tabulate(trials) if entry.tabulate else ""
    for text in filter(None, map(str, (notice, table, judge(entry.claims, trials)))):
        print(text, end="\n\n", flush=True)
    if trials.empty and isinstance(table, Table):
        trials = pd.DataFrame(table.rows, columns=list(table.header))
    with replacing(out / f"{entry.name}.csv") as scratch:
        trials.to_csv(scratch, index=False)
    if figure is not None:
        if notice.warnings:
            figure.suptitle("Drawn from recorded trials: the data were not available", fontsize=9)
        with replacing(out / f"{entry.name}.png") as scratch:
            figure.savefig(scratch)
    return True
