"""Paper 2's names for ``sslkit reproduce``."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from sslkit.experiments.protocol import Protocol
from sslkit.experiments.sanfsp import calibration, claims
from sslkit.experiments.sanfsp.ablation import ablation_protocols
from sslkit.experiments.sanfsp.damage import damage_protocols
from sslkit.experiments.sanfsp.digits import DigitComparison
from sslkit.experiments.sanfsp.images import face_protocols, object_protocol
from sslkit.experiments.sanfsp.methods import HELD, REPAIRED, Method
from sslkit.experiments.sanfsp.moons import WORKING, Moons
from sslkit.report.reproduction import Options, Reproduction
from sslkit.report.sanfsp import figures, geometry, samples, tables


def _figure(
    number: int,
    title: str,
    protocols: Callable[[Options], Sequence[Protocol]],
    draw: Callable[[pd.DataFrame], Figure],
    changed: Method,
) -> Reproduction:
    return Reproduction(
        f"sanfsp-figure-{number}",
        title,
        protocols,
        draw,
        partial(tables.retrial, number, changed),
        [claim.of() for claim in claims.about(number)],
    )


def _picture(number: int, title: str, draw: Callable[[], Figure]) -> Reproduction:
    return Reproduction(f"sanfsp-figure-{number}", title, draw=lambda trials: draw())


REPRODUCTIONS = (
    _picture(1, "Projections on a line and on a plane", geometry.projection_diagram),
    _figure(2, "Two moons", lambda options: [Moons()], lambda trials: geometry.moons(), WORKING),
    _picture(3, "Sample faces", samples.faces),
    _figure(
        4,
        "Error on Yale B, PIE (all of it with --full), ORL and Yale",
        lambda options: face_protocols(options.full),
        figures.face_errors,
        REPAIRED,
    ),
    _picture(5, "Noisy and occluded faces", samples.damaged_faces),
    _figure(6, "Noise", lambda options: damage_protocols(6), figures.damage_curves, HELD),
    _figure(7, "Occlusion", lambda options: damage_protocols(7), figures.damage_curves, HELD),
    _figure(8, "COIL-20", lambda options: [object_protocol()], figures.object_errors, REPAIRED),
    _figure(
        9,
        "USPS, new digits and the sweep of μ",
        lambda options: [DigitComparison()],
        figures.digit_panels,
        REPAIRED,
    ),
    Reproduction(
        "sanfsp-ablation",
        "Matrices; points, lines and planes; near lines and all lines",
        lambda options: ablation_protocols(),
        figures.changes,
        lambda trials: f"{tables.diagnosis(trials)}\n\n{tables.codings(trials)}",
    ),
    Reproduction(
        "sanfsp-calibration",
        "The baselines' open settings, and the repair",
        lambda options: calibration.calibration_protocols(),
        tabulate=tables.best_settings,
    ),
    Reproduction(
        "sanfsp-calibration-damage",
        "The change to SANFSP for Figures 6 and 7",
        lambda options: calibration.damage_calibration_protocols(),
        tabulate=tables.best_settings,
    ),
)
