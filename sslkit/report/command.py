"""``sslkit reproduce``: the book's tables and figures without Jupyter."""

import argparse
from pathlib import Path

import matplotlib

from sslkit.experiments.harness import Results, run
from sslkit.experiments.study import READINGS, STRICT
from sslkit.files import replacing
from sslkit.report.catalogue import CATALOGUE
from sslkit.report.provenance import Notice, figure_or_notice, provenance
from sslkit.report.reproduction import Options, Reproduction
from sslkit.report.result import BOTH, Reproduced, studies_of

PICTURES = ("png", "pdf", "svg")
FORMATS = ("csv", "tex", *PICTURES)


def configure(command: argparse.ArgumentParser) -> None:
    """Give the sub-command its arguments, and ``run``, which returns its exit status."""
    names = "\n".join(f"  {name:28}{entry.title}" for name, entry in CATALOGUE.items())
    command.description = (
        "Write NAME.csv, with a row for each trial; the table as NAME.tex;\n"
        "and the figure as NAME.png, NAME.pdf and NAME.svg."
    )
    command.epilog = f"names:\n{names}"
    command.formatter_class = argparse.RawDescriptionHelpFormatter
    add = command.add_argument
    add("names", nargs="*", type=_entry, metavar="NAME", help="default: everything")
    add("--out", type=Path, default=Path("results"), metavar="DIR", help="default: results")
    add("--reading", choices=(*READINGS, BOTH), default=STRICT, help="default: strict")
    add("--format", choices=FORMATS, action="append", help="write only this; may be repeated")
    add("--compare", nargs=2, metavar=("A", "B"), help="also print two methods' paired differences")
    add("--n-trials", type=int, metavar="N", help="default: as many as the paper ran")
    add("--seed", type=int, help="seed of the splits and corruptions (default: the book's)")
    add("--n-jobs", type=int, default=-1, metavar="N", help="workers (default: every core)")
    add("--full", action="store_true", help="use all of PIE in paper 2, not one pose")
    add("--frgc", default="", metavar="DIR", help="FRGC faces, a sub-folder for each person")
    add("--save-to", default="", metavar="DIR", help="also write the trials as records")
    command.set_defaults(run=_run)


def _entry(name: str) -> Reproduction:
    if name not in CATALOGUE:
        raise argparse.ArgumentTypeError(
            f"unknown name {name!r}. Choose from {', '.join(CATALOGUE)}"
        )
    return CATALOGUE[name]


def _run(arguments: argparse.Namespace) -> int:
    matplotlib.use("Agg")
    arguments.out.mkdir(parents=True, exist_ok=True)
    options, complete = Options(arguments.full, arguments.frgc), True
    done: dict[str, Results] = {}
    work = {name: vars(arguments)[name] for name in ("n_trials", "seed", "n_jobs", "save_to")}
    for entry in arguments.names or CATALOGUE.values():
        studies = studies_of(entry, options, arguments.reading)
        done |= {s.name: run([s], verbose=1, **work) for s in studies if s.name not in done}
        result = Reproduced(entry, Results.join([done[study.name] for study in studies]))
        complete &= _write(result, arguments.out, arguments.format or FORMATS)
        if arguments.compare:
            print(result.compare(*arguments.compare).round(3).to_string(index=False), end="\n\n")
    # A figure that was asked for by name and could not be drawn is a failure.
    return 1 if arguments.names and not complete else 0


def _write(result: Reproduced, out: Path, formats: tuple[str, ...]) -> bool:
    """Print and write one table or figure, and say whether it could be made."""
    entry, trials, notice = result.entry, result.trials, provenance(result.results)
    table = result.table() if entry.tabulate or len(trials) else None
    figure = figure_or_notice(result.plot) if entry.draw or len(trials) else None
    undrawn = figure if isinstance(figure, Notice) else None
    for part in (f"{entry.name}: {entry.title}", notice, undrawn, table, result.verdicts()):
        if part is not None and str(part):
            print(part, end="\n\n", flush=True)
    texts = {}
    if table is not None:
        rows = trials if len(trials) else table.to_frame()
        texts = {"csv": rows.to_csv(index=False, lineterminator="\n"), "tex": table.to_latex()}
    for suffix in (suffix for suffix in texts if suffix in formats):
        with replacing(out / f"{entry.name}.{suffix}") as scratch:
            scratch.write_text(texts[suffix], encoding="utf-8")
    if figure is None or isinstance(figure, Notice):
        return figure is None
    if notice.warnings:
        figure.suptitle("Drawn from recorded trials: the data were not available", fontsize=9)
    for suffix in (suffix for suffix in PICTURES if suffix in formats):
        with replacing(out / f"{entry.name}.{suffix}") as scratch:
            figure.savefig(scratch)
    return True
