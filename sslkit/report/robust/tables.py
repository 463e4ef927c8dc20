"""RobustPropagation's aims, each beside what was measured."""

import pandas as pd

from sslkit.experiments.robust import summaries
from sslkit.experiments.robust.studies import OURS, TRUSTING
from sslkit.experiments.robust.summaries import WIDE_CLEAN, WIDE_EQUAL, WIDE_NOISY, WIDE_PEERS
from sslkit.report.tables import Table, with_interval

IMAGE_RATIO, WIDE_RATIO, TABLE_RATIO = 0.5, 0.95, 1.0
CALIBRATION = dict(zip(WIDE_CLEAN, (10, 7, 4), strict=True))
CLEAN_COST = 1.0
PARTS = ("held out", "development")


def _met(condition: bool) -> str:
    return "met" if condition else "missed"


def _interval(values: pd.Series, digits: int = 1, unit: str = "trial") -> str:
    return with_interval(*summaries.mean_and_interval(values, unit), digits)


def error_table(trials: pd.DataFrame) -> Table:
    """Mean error on equal draws, against the best peer of each cell and the best single one."""
    errors = summaries.by_trial(trials)
    single = summaries.peer_columns(errors).groupby("group").mean().min(axis=1).to_dict()
    rows = []
    for group, cells in summaries.against_the_best(errors).groupby("group", sort=False):
        ratio = cells["ours"].mean() / cells["best"].mean()
        aim = f"{IMAGE_RATIO}: {_met(ratio <= IMAGE_RATIO)}" * (group == summaries.PAPERS_IMAGES)
        means = [_interval(cells["ours"]), f"{single[group]:.1f}", _interval(cells["best"])]
        rows.append([str(group), *means, f"{ratio:.2f}", aim])
    return Table(["Sets", "Ours", "Best one setting", "Best baseline", "Ratio", "Aim"], rows)


def robustness_table(trials: pd.DataFrame) -> Table:
    """What the label weights cost on clean labels, and win on noisy ones, in points."""
    groups = summaries.robustness(trials).groupby("group", sort=False)
    rows = [[str(name), _interval(g["cost"], 2), _interval(g["gain"], 2)] for name, g in groups]
    return Table(["Sets", "Cost on clean labels", "Gain with a fifth wrong"], rows)


def wide_error_table(errors: pd.DataFrame) -> Table:
    """Mean error on the random draws, by part and kind of set."""
    errors = errors.drop(WIDE_EQUAL, level="labelled")
    errors = errors.assign(best=summaries.against_the_best(errors)["best"])
    rows, verdicts = [], []
    for part in PARTS:
        cells = errors.loc[[part]]
        is_table = cells.index.get_level_values("kind") == "table"
        for name, own, aim in [
            ("all", cells, WIDE_RATIO),
            ("tables", cells[is_table], TABLE_RATIO),
            ("others", cells[~is_table], None),
        ]:
            means, count = own.mean(), own.index.get_level_values("set").nunique()
            ratio = means[OURS] / means["best"]
            if aim and part == PARTS[0]:
                verdicts.append(f"at most {aim:g} on {name} ({_met(ratio <= aim)})")
            shown = [f"{means[method]:.1f}" for method in (OURS, "best", *WIDE_PEERS)]
            rows.append([f"{part}: {name} ({count})", f"{ratio:.3f}", *shown])
    note = f"The aims for the held-out ratio were {' and '.join(verdicts)}."
    return Table(["Sets", "Ratio", "Ours", "Best baseline", *WIDE_PEERS], rows, note)


def wide_case_table(errors: pd.DataFrame) -> Table:
    """Our error less the best baseline's, for each case, with an interval over the sets."""
    both = summaries.against_the_best(errors)
    excess = (both["ours"] - both["best"]).groupby(["labelled", "part"], sort=False)
    shown = {key: _interval(values, unit="set") for key, values in excess}
    cases = [*WIDE_CLEAN, WIDE_NOISY, WIDE_EQUAL]
    return Table(["Labels a class", *PARTS], [[c, *(shown[c, p] for p in PARTS)] for c in cases])


def calibration_table(gaps: pd.DataFrame) -> Table:
    """Mean calibration error on the held-out sets, in points."""
    means = gaps.loc[[PARTS[0]]].groupby("labelled").mean()
    peers = summaries.peer_columns(means).columns.tolist()
    rows = []
    for case, aim in CALIBRATION.items():
        ours, *others = (means[method][case] for method in (OURS, *peers))
        rows.append(
            [case, f"{ours:.1f} (aim {aim}: {_met(ours <= aim)})", *map("{:.1f}".format, others)]
        )
    return Table(["Labels a class", "Ours", *peers], rows)


def weights_table(errors: pd.DataFrame) -> Table:
    """What the label weights cost and win on the wide sets, in points of error."""
    change = errors[OURS] - errors[TRUSTING.name]
    rows = []
    for part in PARTS:
        own = change.loc[[part]]
        clean, noisy = own.drop(WIDE_NOISY, level="labelled"), own.xs(WIDE_NOISY, level="labelled")
        by_set = clean.groupby("set").mean()
        worst = (
            f"{by_set.max():.2f}, on {by_set.idxmax()} (aim 1: {_met(by_set.max() < CLEAN_COST)})"
        )
        rows.append([part, _interval(clean, 2, "set"), worst, _interval(-noisy, 2, "set")])
    return Table(["Sets", "Mean cost, clean labels", "Greatest cost", "Gain, a fifth wrong"], rows)


def ranking_table(aurocs: pd.DataFrame, by: str, unit: str) -> Table:
    """Mean AUROC for wrong labels, and our paired lead over cleanlab with its better model."""
    aurocs = aurocs.dropna()
    rivals, rows = summaries.peer_columns(aurocs).columns.tolist(), []
    for group, cells in aurocs.groupby(by, sort=False):
        means = cells.mean()
        lead = cells[OURS] - cells[means[rivals].idxmax()]
        scores = [f"{means[method]:.3f}" for method in (OURS, *rivals)]
        rows.append([str(group), _interval(lead, 3, unit), *scores])
    return Table(["Sets", "Our lead", "Label weights", *rivals], rows)


def active_table(trials: pd.DataFrame) -> Table:
    """Error with suggest_rows, and with as many and twice as many random labels."""
    errors = trials.pivot_table("error", "set", ["method", "labelled"])
    rows = []
    for count in errors["suggest_rows"]:
        ours, twice = errors["suggest_rows", count], errors["random", 2 * int(count)]
        means = [f"{each.mean():.1f}" for each in (ours, errors["random", count], twice)]
        mean, half = summaries.mean_and_interval(ours - twice, unit="set")
        outcome = "level, within the noise" if -half < mean <= 0 else _met(mean <= 0)
        verdict = f"{with_interval(mean, half)}: {outcome}"
        rows.append([str(count), *means, verdict])
    return Table(["Labels a class", "suggest_rows", "Random", "Twice as many", "Difference"], rows)
