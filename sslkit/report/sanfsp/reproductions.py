"""Paper 2's names for ``sslkit.reproduce``."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from sslkit.experiments.sanfsp import ablation, calibration, damage, digits, images, moons
from sslkit.experiments.sanfsp.claims import CLAIMS
from sslkit.experiments.sanfsp.images import SMALL_SETS
from sslkit.experiments.study import Study
from sslkit.report.reproduction import Options, Reproduction, Studies, on_each, together
from sslkit.report.sanfsp import figures, geometry, samples, tables


def _figure(
    number: int, title: str, studies: Studies, draw: Callable[[pd.DataFrame], Figure]
) -> Reproduction:
    name = f"sanfsp-figure-{number}"
    return Reproduction(name, title, studies, draw, claims=CLAIMS[number], general=number != 2)


def _picture(number: int, title: str, draw: Callable[[], Figure]) -> Reproduction:
    return Reproduction(f"sanfsp-figure-{number}", title, draw=lambda trials: draw())


def _faces(options: Options) -> list[Study]:
    return [images.figure_4(data) for data in options.data] or images.face_studies(options.full)


def _both_figures(study: Callable[..., Study]) -> Studies:
    return together(*(on_each(partial(study, figure), *SMALL_SETS) for figure in (6, 7)))


def _damage(figure: int) -> Studies:
    return on_each(partial(damage.damage_study, figure), *SMALL_SETS)


REPRODUCTIONS = (
    _picture(1, "Projections on a line and on a plane", geometry.projection_diagram),
    _figure(
        2,
        "Two moons",
        on_each(moons.figure_2, "moons"),
        lambda trials: geometry.moons(moons.figure_2().under(*trials["reading"].unique())),
    ),
    _picture(3, "Sample faces", samples.faces),
    _figure(
        4, "Error on Yale B, PIE (all of it with --full), ORL and Yale", _faces, figures.errors
    ),
    _picture(5, "Noisy and occluded faces", samples.damaged_faces),
    _figure(6, "Noise on every image", _damage(6), figures.damage_curves),
    _figure(7, "Squares on the test images", _damage(7), figures.damage_curves),
    _figure(8, "COIL-20", on_each(images.figure_8, "coil-20"), figures.errors),
    _figure(
        9,
        "USPS, new digits and the sweep of μ",
        on_each(digits.figure_9, "usps-1234-and-next"),
        figures.digit_panels,
    ),
    Reproduction(
        "sanfsp-other-damage",
        "Figure 6 with noise on the test images, and Figure 7 with squares on every image",
        _both_figures(damage.other_scope_study),
        figures.damage_curves,
        general=True,
    ),
    Reproduction(
        "sanfsp-moons",
        "Other matrices and fewer lines on two moons",
        lambda options: [moons.changes_study()],
        tabulate=tables.moon_results,
    ),
    Reproduction(
        "sanfsp-ablation",
        "Matrices; points, lines and planes; near lines and all lines",
        on_each(ablation.ablation_study, *ablation.SETS),
        figures.changes,
        tables.accuracies,
        whole=True,
    ),
    Reproduction(
        "sanfsp-extensions",
        "The accuracy of Eq. 20 and Eq. 24",
        on_each(ablation.extension_study, *calibration.SETS),
        tabulate=tables.accuracies,
    ),
    Reproduction(
        "sanfsp-extensions-square",
        "The same on occluded faces",
        on_each(ablation.damaged_extension_study, *SMALL_SETS),
        whole=True,
    ),
    Reproduction(
        "sanfsp-calibration",
        "The open settings of the baselines and of SANFSP, and our repair",
        on_each(calibration.calibration_study, *calibration.SETS),
        tabulate=tables.best_settings,
        whole=True,
    ),
    Reproduction(
        "sanfsp-calibration-damage",
        "Our changes to SANFSP for damaged faces",
        _both_figures(calibration.holding_study),
        tabulate=tables.best_settings,
    ),
)
