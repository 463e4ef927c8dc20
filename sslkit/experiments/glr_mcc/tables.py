"""Tables 2 to 4: accuracy on three UCI sets, with and without wrong labels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from sslkit.datasets import Dataset, choose_per_class, hide_labels, mislabel
from sslkit.experiments.glr_mcc.methods import GAUSSIAN, LINEAR, Setting
from sslkit.experiments.glr_mcc.published import SHARES
from sslkit.experiments.methods import Method
from sslkit.experiments.study import FAVOURABLE, STRICT, Case, Draw, Protocol, Reading, Study

DATASETS = ("balance-scale", "sonar", "tic-tac-toe")
BASELINE = {2: "GLR", 3: "GLR", 4: "LNP"}
ORACLE = "GLR (oracle)"
WRONG_SHARE = 0.05
# The 5% may be a share of the labels or of all rows, and may replace the right class or join it.
MISLABELLINGS = tuple(
    f"5% of {base} {kind}" for kind in ("changed", "doubled") for base in ("labels", "rows")
)

# A test holds these to what calibration.py chooses from its records.
STRICT_SETTINGS = {
    "balance-scale": Setting("unit rows", zeta=0.3, alpha=0.9),
    "sonar": Setting("unit rows", zeta=1.0, alpha=0.5),
    "tic-tac-toe": Setting("x=1 o=2 blank=0", zeta=1.0, alpha=0.5),
}
CONTINUOUS = Setting(rounding=False)
_CHANGED, _DOUBLED = MISLABELLINGS[::2]
FITTED = ("features", "mislabelling", "zeta", "alpha", "sigma")
FITTED_SETTINGS: dict[tuple[str, str], tuple[Any, ...]] = {
    ("balance-scale", GAUSSIAN): ("unit rows", _CHANGED, 0.1, 0.5, 0.7),
    ("balance-scale", LINEAR): ("unit rows", _DOUBLED, 3.0, 0.9, 2.0),
    ("sonar", GAUSSIAN): ("unit range, unit rows", _DOUBLED, 30.0, 0.5, 2.0),
    ("sonar", LINEAR): ("unit rows", _DOUBLED, 3.0, 0.9, 2.0),
    ("tic-tac-toe", GAUSSIAN): ("x=1 o=2 blank=3", _CHANGED, 1.0, 0.5, 2.0),
    ("tic-tac-toe", LINEAR): ("x=1 o=2 blank=0", _CHANGED, 0.1, 0.5, 2.0),
}


@dataclass(frozen=True, kw_only=True)
class WrongLabels(Protocol):
    """Label a share of each class, and spoil 5% of the labels unless this is Table 2."""

    cell: ClassVar = ("table", "labelled")

    table: int
    mislabelling: str
    shares: tuple[float, ...] = SHARES

    def cases(self, data: Dataset, draw: Draw) -> Iterator[Case]:
        for share in self.shares:
            # Every table draws the same split, so trials pair across tables as well as methods.
            right = hide_labels(data.y, choose_per_class(data.y, share, draw("split", share)))
            base = len(right) if "rows" in self.mislabelling else np.count_nonzero(right >= 0)
            wrong = right
            if self.table > 2:
                wrong = mislabel(right, round(WRONG_SHARE * base), draw("wrong", share))
            cell = {"table": self.table, "labelled": share, "features": self.features}
            cell["mislabelling"] = self.mislabelling
            if "doubled" in self.mislabelling:
                yield Case(cell, data.y, right, second=wrong)
            else:
                yield Case(cell, data.y, wrong)


def reading_of(name: str, table: int, setting: Setting, methods: list[Method]) -> Reading:
    """The ``methods`` on one table's labels."""
    mislabelling = "none" if table == 2 else setting.mislabelling
    protocol = WrongLabels(features=setting.features, table=table, mislabelling=mislabelling)
    return Reading(name, protocol, tuple(methods))


def settings_of(table: int, dataset: str) -> dict[str, Setting]:
    """Each reading's setting. On a reader's own set nothing is fitted, and the defaults stand."""
    weights = LINEAR if table == 4 else GAUSSIAN
    strict = STRICT_SETTINGS.get(dataset, Setting())
    fitted = zip(FITTED, FITTED_SETTINGS.get((dataset, weights), ()), strict=False)
    favourable = CONTINUOUS.changed(**dict(fitted))
    return {
        STRICT: strict.changed(weights=weights),
        FAVOURABLE: favourable.changed(weights=weights),
    }


def table_study(table: int, data: str | Dataset, **changes: Any) -> Study:
    """One table on one set. ``changes`` override both readings' settings."""
    name = data if isinstance(data, str) else ""
    readings = []
    for reading, setting in settings_of(table, name).items():
        methods = [setting.changed(**changes).method(m) for m in (BASELINE[table], "GLR-MCC")]
        readings.append(reading_of(reading, table, setting, methods))
    return Study(f"glr-mcc-table-{table}-{name}", data, tuple(readings), n_trials=50)


def oracle_study(data: str | Dataset, **changes: Any) -> Study:
    """Table 3, beside a GLR that is told which labels are wrong and drops them."""
    study = table_study(3, data, **changes)
    readings = tuple(
        replace(r, methods=(*r.methods, replace(r.methods[0], name=ORACLE, oracle=True)))
        for r in study.readings
    )
    return replace(study, name=study.name.replace("table-3", "oracle"), readings=readings)
