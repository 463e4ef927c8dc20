"""Find the header and the data rows among a file's cells."""

import re
from collections import Counter
from itertools import islice, zip_longest

import numpy as np
import pandas as pd

from sslkit.labelling.reading.cells import HEAD, Rows
from sslkit.labelling.reading.contents import Contents, folded, quoted, tidy
from sslkit.labelling.reading.options import Names, ReadOptions, listed
from sslkit.labelling.reading.values import MISSING, NUMERIC

UNNAMED = r"column \d+|unnamed: \d+|__index_level_\d+__"
TOTAL = r"(\w+ total|(sub-?)?total[es]?|sum|summe|gesamt|合计|总计)\W*"
SUMMARY = rf"{TOTAL}|(mean|average|median)\W*"


def as_table(rows: Rows, options: ReadOptions, contents: Contents) -> pd.DataFrame:
    """The cells below the header, indexed by row number. A nameless column is ``column 1``."""
    skipped = set(map(int, listed(options.skip_rows)))
    # Backticks are the fence round a table that was copied from Markdown.
    filled = {n: row for n, row in enumerate(rows, 1) if "".join(row).strip() and n not in skipped}
    filled = {number: row for number, row in filled.items() if not row[0].startswith("```")}
    if not filled:
        raise ValueError("The table is empty.")
    start, named = _start(filled, options)
    above = [number for number in filled if number < start]
    body = {number: row for number, row in filled.items() if number >= start + named}
    if not body:
        raise ValueError(f"The table has no rows of data below row {start}.")
    width = Counter(map(len, body.values())).most_common(1)[0][0]
    header = [tidy(name) for name in rows[start - 1]] if named else [""] * width
    if len(header) == width - 1 and sum(bool(row[-1].strip()) for row in body.values()) > 1:
        header.insert(0, "")  # R writes no name over its row names
    if above:
        contents.notes.append(f"Left out above the table: row {numbered(above)}.")
    if not named:
        contents.notes.append("There is no header, so columns go by number (see header_row).")
    least = max((place for place, name in enumerate(header, 1) if name), default=width)
    # A field too few or too many would shift values between columns. A lone field cannot.
    odd = {n: row for n, row in body.items() if len(row) not in (1, len(header))}
    ragged = [
        number
        for number, row in odd.items()
        if len(row) < least or len(row) > max(width, len(header)) or any(row[len(header) :])
    ]
    if ragged:
        contents.problems.append(
            f"Row {ragged[0]} has {len(body[ragged[0]])} fields, and the header has {len(header)}. "
            f"Give row {numbered(ragged)} a field for each column, with quotation marks round any "
            f"value that holds {contents.separator!r}, or add it to skip_rows."
        )
    names = [name or f"column {place}" for place, name in enumerate(header, 1)]
    repeats = Counter(map(folded, names))
    names = [f"{n} (column {p})" if repeats[folded(n)] > 1 else n for p, n in enumerate(names, 1)]
    columns = dict(zip(names, zip_longest(header, *body.values(), fillvalue=""), strict=False))
    table = pd.DataFrame(columns, index=[0, *body], dtype=object).drop([0, *ragged])
    return table.loc[:, (table != "").any().to_numpy() | np.array(header, bool)]


def _start(rows: dict[int, list[str]], options: ReadOptions) -> tuple[int, bool]:
    """The number of the table's first row, and whether that row holds the columns' names."""
    if options.header_row != "auto":
        return int(options.header_row) or min(rows), int(options.header_row) > 0
    head = {n: [folded(cell) for cell in row] for n, row in islice(rows.items(), HEAD)}
    sizes = {number: sum(map(bool, row)) for number, row in head.items()}
    wide = [number for number, size in sizes.items() if 2 * size > np.median([*sizes.values()])]
    wide = [number for number in wide if sizes[number] > 1] or wide or [*head]
    label = folded(options.label_column)
    if not label.lstrip("-").isdecimal() and (named := [n for n in wide if label in head[n]]):
        # A line of export details may hold the name too, but is shorter than the header.
        return max(named[:2], key=lambda n: np.flatnonzero(np.array(head[n], bool))[-1]), True
    first = wide[0]
    below = [
        row
        for number, row in islice(rows.items(), 40 * HEAD)
        if number > first and row != rows[first]
    ]
    if _is_header(head[first], below):
        return first, True
    # Without a header, a sparse row is data, unless it is one cell in the corner of a wider table.
    full = (number for number, row in head.items() if len(row) == len(head[first]))
    return next((n for n in full if len(head[n]) < 3 or any(head[n][1:])), first), False


def _is_header(row: list[str], below: Rows) -> bool:
    """Names are words over numbers, or new to their column. Data resemble what is below them."""
    signs: Counter[str] = Counter()
    for top, column in zip(row, zip_longest(*below, fillvalue=""), strict=False):
        cells = [cell for cell in map(folded, column) if cell not in MISSING]
        if top in MISSING or not cells:
            continue
        if np.mean([bool(NUMERIC.fullmatch(cell)) for cell in cells[:HEAD]]) > 0.5:
            signs["number" if NUMERIC.fullmatch(top) else "name"] += 1
        elif top in cells or (top.count(" ") > 3 and 2 * len(set(cells)) > len(cells)):
            signs["alike"] += 1
        elif 2 * len(set(cells)) <= len(cells):
            signs["new"] += 1
    if len(row) > 2 and row == [str(place) for place in range(len(row))]:  # as pandas writes
        return True
    if signs["alike"]:
        return signs["name"] + signs["new"] > signs["number"] + signs["alike"]
    return bool(signs["name"] or signs["new"] or not signs["number"])


def columns_named(table: pd.DataFrame, names: Names, option: str, contents: Contents) -> list[str]:
    """The table's own spelling of the columns that an option gives by name or by number."""
    columns = list(table.columns)
    # A table may start right of empty columns, which keep their numbers.
    known = {n.removeprefix("column "): n for n in columns if re.fullmatch(r"column \d+", n)}
    known = {str(place): name for place, name in enumerate(columns, 1)} | known
    known |= {"-1": columns[-1]} | {folded(name): name for name in columns}
    wanted = [str(names)] if folded(names) in known else listed(names)
    if absent := [name for name in wanted if folded(name) not in known]:
        contents.problems.append(
            f"There is no column {quoted(absent)}. Set {option} from {quoted(columns, 40)}, or to "
            f"a number from 1 to {len(columns)}. If those are not the names, set header_row."
        )
    return [known[folded(name)] for name in wanted if name not in absent]


def without_remarks(
    table: pd.DataFrame, label: list[str], options: ReadOptions, contents: Contents
) -> pd.DataFrame:
    """Leave out a row of units, repeats of the header, a total, and notes below the table."""
    if options.keep_rows == "*" or len(table) < 3:
        return table
    head = table.head(HEAD).map(lambda cell: "" if folded(cell) in MISSING else folded(cell))
    numeric = head.map(NUMERIC.fullmatch).notna()
    measures = [n for n in table if 2 * numeric[n].sum() > (head[n] != "").sum() and [n] != label]
    repeats = (table.to_numpy() == table.columns.to_numpy(object)).mean(axis=1) > 0.5
    found = dict.fromkeys(table.index[repeats], "the header")
    units = (head[measures].iloc[0] != "").any() and not numeric[measures].iloc[0].any()
    units &= not any(head[name].iloc[0] in set(head[name][1:]) - {""} for name in table)
    if units or {*table.iloc[0]} <= {"-", ""}:
        found[table.index[0]] = "units"
    for number, (first, *rest) in table.tail(HEAD)[::-1].iterrows():
        worded = head.iloc[:-1, 0].str.contains(" ").mean() > 0.2
        if "".join(rest).strip() or " " not in first.strip() or worded:
            break
        found[number] = "a note"
    data = table.drop(list(found))
    cells = data.to_numpy()
    # A row is known by its first word. One that recurs, like "average", is a category.
    lead = cells[np.arange(len(data)), (cells != "").argmax(axis=1)]
    words = pd.Series(lead, data.index, object).str.strip().str.casefold()
    suspects = {*words.index[words.str.fullmatch(r"(sub-?|grand )totals?\W*")]}
    suspects |= {*words.index[words.str.fullmatch(SUMMARY) & ~words.duplicated(keep=False)]}
    if len(data) > 3 and not (label and data[label[0]].iloc[-1] in set(data[label[0]][:-1]) - {""}):
        last, worded = data.index[-1], bool(re.fullmatch(TOTAL, words.iloc[-1]))
        filled = [name for name in measures if NUMERIC.fullmatch(data[name][last])]
        if filled and (any if worded else all)(_sums_up(data[name]) for name in filled):
            found[last] = "a total"
    kept = set(map(int, listed(options.keep_rows)))
    if doubtful := sorted(suspects - set(found) - kept):
        contents.problems.append(
            f"Row {numbered(doubtful)} looks like a total or a summary. Add {numbered(doubtful)} "
            "to skip_rows, or to keep_rows if it is data."
        )
    found = {number: what for number, what in found.items() if number not in kept}
    for what in dict.fromkeys(found.values()):
        rows = numbered(sorted(number for number in found if found[number] == what))
        contents.notes.append(f"Left out row {rows}, which holds {what} (see keep_rows).")
    return table.drop([*found, *doubtful])


def _sums_up(cells: pd.Series) -> bool:
    *above, last = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").fillna(0)
    return bool(np.count_nonzero(above) > 2 and last and np.isclose(last, sum(above), 1e-3, 0))


def numbered(rows: list[int]) -> str:
    """List row numbers for a message."""
    return quoted(rows, 20).replace("'", "")
