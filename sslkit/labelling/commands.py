"""The commands ``sslkit label`` and ``sslkit suggest``."""

import argparse
import re
import sys
import warnings
from dataclasses import fields
from pathlib import Path
from typing import Any

from sslkit.labelling.reading.options import ReadOptions, listed

READING = [option.name for option in fields(ReadOptions)]
PATH = "a table (CSV, TSV, Parquet, a workbook), an .npz or .mat file, or a folder of images"


def add_commands(commands: Any) -> None:
    """Add both to argparse sub-parsers. Each sets ``run``, which takes the parsed arguments."""
    label = commands.add_parser(
        "label",
        help="label every row of a file, from a few labels",
        description="Write a label for every row, and print the accuracy to expect.",
    )
    label.set_defaults(run=_label)
    add = label.add_argument
    add("path", type=Path, metavar="PATH", help=PATH)
    add("--out", default="", metavar="FILE", help=".xlsx or .csv (default: NAME-labelled.xlsx)")
    add("--report", default="", metavar="FILE", help="also write a one-page .html report")
    add(
        "--method", default="RobustPropagation", help="whose labels to write (default: %(default)s)"
    )
    add("--compare", default="", metavar="NAMES", help="further methods, as 'GLR, SANFSP' or all")
    add("--n-splits", type=_at_least(2), default=5, metavar="N", help="folds (default: 5)")
    add("--n-doubtful", type=_at_least(0), default=8, metavar="N", help="labels to list (8)")
    add("--seed", type=_at_least(0), default=0, help="of the folds and the forest (default: 0)")
    add("--n-jobs", type=int, default=-1, metavar="N", help="workers (default: every core)")

    suggest = commands.add_parser(
        "suggest",
        help="list the rows of a file to label first or next",
        description="List the rows whose labels would help most. The file needs no labels.",
    )
    suggest.set_defaults(run=_suggest)
    add = suggest.add_argument
    add("path", type=Path, metavar="PATH", help=PATH)
    add("-n", type=_at_least(1), default=20, metavar="N", help="how many rows (default: 20)")
    add("--out", default="", metavar="FILE", help="also write them to an .xlsx or .csv file")

    for command in label, suggest:
        command.add_argument(
            "--overwrite", action="store_true", help="let a named file be replaced"
        )
        reading = command.add_argument_group("reading the file")
        for option in fields(ReadOptions):
            default = f" (default: {option.default})" if option.default != "" else ""
            reading.add_argument(
                _flag(option.name),
                type=type(option.default),
                default=option.default,
                choices=option.metadata["choices"],
                metavar=_metavar(option),
                help=option.metadata["help"] + default,
            )


def _metavar(option: Any) -> str | None:
    if option.name in ("decimal", "thousands"):
        return "MARK"
    return None if option.metadata["choices"] else option.name.split("_")[-1].upper()


def _at_least(least: int) -> Any:
    def count(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return count


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def as_flags(message: str) -> str:
    """Spell a message's parameters as options: skip_rows=6 is --skip-rows 6. Quotes stay whole."""
    names = "|".join([*READING, "method"])
    compound = "|".join(name for name in READING if "_" in name)
    quotes = r"""(?<!\w)'[^'\n]*'|"[^"\n]*\""""
    pattern = rf"{quotes}|\b({names})=|(?:(?<=[Ss]et )|(?<=see ))({names})\b(?!=)|\b({compound})\b"

    def spelt(found: re.Match[str]) -> str:
        return _flag(found[found.lastindex]) + " " * bool(found[1]) if found.lastindex else found[0]

    return re.sub(pattern, spelt, message.replace("set overwrite=True", "add --overwrite"))


def _progress(step: str) -> None:
    print(f"... {step}", file=sys.stderr, flush=True)


def _inputs(arguments: argparse.Namespace) -> tuple[ReadOptions, list[Path]]:
    options = ReadOptions(**{name: getattr(arguments, name) for name in READING})
    return options, [Path(path).expanduser() for path in (arguments.path, options.edges) if path]


def _in_flags(command: Any) -> Any:
    def run(arguments: argparse.Namespace) -> int:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: _progress(f"warning: {message}")
                command(arguments)
        except (OSError, ValueError) as error:
            raise ValueError(as_flags(str(error))) from error
        return 0

    return run


@_in_flags
def _label(arguments: argparse.Namespace) -> None:
    from sslkit.labelling.data import read_own_data
    from sslkit.labelling.output import choose_output, write_table
    from sslkit.labelling.results import label_data

    options, sources = _inputs(arguments)
    output = choose_output(sources, arguments.out, arguments.overwrite)
    if arguments.report:
        report = choose_output(sources, arguments.report, arguments.overwrite, (".html", ".htm"))
    _progress(f"reading {arguments.path}")
    data = read_own_data(arguments.path, options)
    print(as_flags(data.describe()), flush=True)
    settings = {name: getattr(arguments, name) for name in ("n_splits", "seed", "n_jobs")}
    rivals = listed(arguments.compare)
    result = label_data(data, arguments.method, rivals, progress=_progress, **settings)
    _progress("writing")
    written = write_table(result.table, output, data.marks)
    if len(accuracies := result.comparison.accuracies()):
        print(f"\nHeld-out accuracy, with its 95% interval (%):\n{_as_text(accuracies, 1)}")
    print(as_flags(result.verdict()))
    if arguments.n_doubtful:
        print(f"\nThe most doubtful labels:\n{_as_text(result.doubtful(arguments.n_doubtful), 2)}")
    print(f"\nWrote the labels of {result.method} for {len(result.table):,} rows to {written}")
    if arguments.report:
        from sslkit.labelling.page import report_page

        page = report_page(sources[0].resolve().name, data, result, arguments.n_doubtful, as_flags)
        print(f"Wrote the report to {report.write(lambda path: path.write_text(page, 'utf-8'))}")


@_in_flags
def _suggest(arguments: argparse.Namespace) -> None:
    from sslkit.labelling.data import read_own_data
    from sslkit.labelling.output import choose_output, write_table
    from sslkit.labelling.results import rows_to_label

    options, sources = _inputs(arguments)
    output = choose_output(sources, arguments.out, arguments.overwrite) if arguments.out else None
    _progress(f"reading {arguments.path}")
    data = read_own_data(arguments.path, options, need_labels=False)
    # The list alone goes to standard output, so that it can be piped.
    print(as_flags(data.describe()), file=sys.stderr, flush=True)
    _progress("choosing rows")
    rows = rows_to_label(data, arguments.n)
    print(_as_text(rows, 0))
    if output:
        print(f"Wrote them to {write_table(rows, output, data.marks)}", file=sys.stderr)


def _as_text(table: Any, decimals: int) -> str:
    return table.to_string(index=False, na_rep="", float_format=f"{{:.{decimals}f}}".format)
