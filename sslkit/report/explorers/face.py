"""One face, and the feature lines that reconstruct it."""

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits

from sslkit import feature_line_codes
from sslkit.arrays import Floats, Ints
from sslkit.datasets import DatasetUnavailable, registry
from sslkit.report.explorers.explorer import Control, Explorer, State
from sslkit.report.plots import panels

N_IMAGES = 200
PANELS = ("Endpoint a", "Projection", "Endpoint b", "The image", "Lines so far", "All its lines")


def _images() -> tuple[str, str, Floats, Ints]:
    """What the images are, what makes a class of them, the images, and their classes."""
    try:
        faces = registry.load("orl")
        return "ORL faces (Olivetti Research Laboratory)", "person", faces.images, faces.y
    except DatasetUnavailable:
        digits = load_digits()
        about = "handwritten digits, which stand in for the faces that this build lacks"
        return about, "digit", 1 - digits.images / 16, digits.target


def explore_face(row: int = 0) -> Explorer:
    """Code one image over all lines through the others, and add its lines, heaviest first."""
    about, noun, images, classes = _images()
    others = np.delete(np.arange(N_IMAGES), row)
    target, rows, alike = images[row], images[others], classes[others] == classes[row]
    codes = feature_line_codes(rows.reshape(len(rows), -1), queries=target.reshape(1, -1), n_jobs=1)
    order = np.argsort(-codes.shares)
    shares, ends = codes.shares[order], codes.endpoints[order]
    projections = np.einsum("le,le...->l...", codes.coefficients[order], rows[ends])
    # Rescaled to sum to 1, so that each partial sum is itself a code.
    partial = (
        np.cumsum(shares[:, None, None] * projections, axis=0) / shares.cumsum()[:, None, None]
    )

    def error(image: Floats) -> float:
        return float(np.square(image - target).sum())

    def state(line: int) -> State:
        whose = ["Neither endpoint shows", "One endpoint shows", "Both endpoints show"]
        text = (
            f"Line {line + 1} of {len(shares)} has the coefficient {shares[line]:.2f}. "
            f"{whose[alike[ends[line]].sum()]} the same {noun}. The squared error is "
            f"{error(partial[line]):.2f} so far, {error(partial[-1]):.2f} with all its lines, and "
            f"{min(map(error, rows)):.2f} for the nearest single image. The images are {about}."
        )
        a, b = rows[ends[line]]
        shown = np.stack([a, projections[line], b, target, partial[line], partial[-1]])
        levels = np.round(255 * shown.clip(0, 1)).astype(int).tolist()
        return State(text, {"images": {"image": levels, "title": list(PANELS)}})

    def draw(shown: State) -> Figure:
        figure, all_axes = panels(2, 3, height=3.7, width=4.6)
        for axes, image, title in zip(all_axes, *shown.layers["images"].values(), strict=True):
            axes.imshow(image, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
            axes.set_title(title)
            axes.set_axis_off()
        figure.supxlabel(f"The images are {about}.".replace(", which", ",\nwhich"), fontsize=9)
        return figure

    lines = [str(line + 1) for line in range(len(shares))]
    return Explorer("face", [Control("Line", lines, slider=True)], state, draw)
