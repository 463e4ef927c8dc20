"""Measure ``sslkit label`` on real files, and write the records that "Your data" reads.

    python -m benchmarks.labelling accuracy|timings [ROUTE ...]

Named routes replace their own rows of the record, and the rest stay. Routes with a model need
sslkit[embed]. SSLKIT_DATA/wide must hold credit.csv (UCI German credit), agnews-test.csv,
cifar10-photos.tar.gz (a folder a class, under test/) and cora.npz (X, y, edges and test).
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import time
from importlib.metadata import version
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from PIL import Image

from sslkit import RobustPropagation
from sslkit.experiments.comparison import default_baselines
from sslkit.experiments.methods import fit_any
from sslkit.labelling import embedding
from sslkit.labelling.data import read_own_data
from sslkit.labelling.reading.options import ReadOptions

RECORD = Path(__file__).parent / "record"
WIDE = Path(os.environ.get("SSLKIT_DATA", "."), "wide")
LABELS_A_CLASS, DRAWS = 20, 10
CORA_LABELS = 140
RUNS = 5
PACKAGES = ("sslkit", "numpy", "scikit-learn")
EXTRA = ("torch", "transformers", "sentence-transformers")


def chosen(routes):
    """The routes that the command names, or all of them."""
    names = sys.argv[2:] or list(routes)
    if unknown := [name for name in names if name not in routes]:
        sys.exit(f"There is no route {unknown[0]!r}. Choose from {list(routes)}.")
    # Without the extra such a route would run on words or pixels, under the model's name.
    if not embedding.installed() and (needy := [name for name in names if has_model(name)]):
        sys.exit(f"The routes {needy} need the extra: {embedding.INSTALL}")
    return names


def has_model(route):
    return route.endswith("model")


def keep_some(truth, seed):
    """A mask of 20 random rows a class, or of half of a smaller class."""
    rng, kept = np.random.default_rng(seed), np.zeros(len(truth), bool)
    for name in np.unique(truth):
        rows = np.flatnonzero(truth == name)
        kept[rng.choice(rows, min(LABELS_A_CLASS, len(rows) // 2), replace=False)] = True
    return kept


def unpacked_photos(folder):
    if not (folder / "test").exists():
        with tarfile.open(WIDE / "cifar10-photos.tar.gz") as archive:
            archive.extractall(folder, filter="data")
    return folder / "test"


def accuracy(folder):
    """Each route from its raw file: the share of the other rows that each method gets right."""
    news, photos = WIDE / "agnews-test.csv", unpacked_photos(folder)
    routes = {
        "AG News, TF-IDF": (news, ReadOptions(label_column=1, model="none")),
        "AG News, model": (news, ReadOptions(label_column=1)),
        "CIFAR-10, pixels": (photos, ReadOptions(model="none")),
        "CIFAR-10, model": (photos, ReadOptions()),
    }
    for route in chosen([*routes, "Cora"]):
        if route == "Cora":
            yield from cora_accuracy()
            continue
        data, model = read_own_data(*routes[route]), None
        for draw in range(DRAWS):
            given = np.where(keep_some(data.y, draw), data.y, -1)
            model = model.with_labels(given) if model else RobustPropagation().fit(data.X, given)
            yield from scored(route, draw, data, given, model, given < 0)


def cora_accuracy():
    """The public split, from the edges alone and with the words."""
    cora = WIDE / "cora.npz"
    data, test = read_own_data(cora, ReadOptions(edges=str(cora))), np.load(cora)["test"]
    given = np.where(np.arange(len(data.y)) < CORA_LABELS, data.y, -1)
    model = RobustPropagation(graph="precomputed").fit(data.edges, given)
    yield next(scored("Cora, edges", 0, data, given, model, test))
    model = RobustPropagation().fit(data.X, given, edges=data.edges)
    yield from scored("Cora, edges and words", 0, data, given, model, test)


def scored(route, draw, data, given, model, test):
    row = {"route": route, "rows": len(given), "draw": draw}
    right = model.transduction_[test] == data.y[test]
    yield row | {"method": "RobustPropagation", "accuracy": 100 * right.mean()}
    for name, baseline in default_baselines(data.X).items():
        right = fit_any(baseline, data.X, given).predict(data.X[test]) == data.y[test]
        yield row | {"method": name, "accuracy": 100 * right.mean()}


def table(folder, n_rows):
    """The credit table. Further rows are its own, with their numbers jittered."""
    credit, rng = pd.read_csv(WIDE / "credit.csv"), np.random.default_rng(0)
    rows = credit.iloc[np.arange(n_rows) % len(credit)].copy()
    for name in "amount", "age", "months_loan_duration":
        rows[name] = np.round(
            rows[name] * np.where(rows.index.duplicated(), rng.lognormal(0, 0.2, n_rows), 1)
        )
    rows["default"] = rows["default"].astype(str).where(keep_some(rows["default"], 0), "")
    rows.to_csv(folder / "table.csv", index=False)
    return [folder / "table.csv", "--label-column", "default"]


def texts(folder, n_rows):
    """AG News. Further items join a title to another description of the same class."""
    news = pd.read_csv(WIDE / "agnews-test.csv", header=None, dtype=str)
    laps = range(-(-n_rows // len(news)))
    rows = pd.concat(
        news.assign(text=news.groupby(0)[2].transform(np.roll, lap)).drop(columns=2) for lap in laps
    )[:n_rows]
    rows[0] = rows[0].where(keep_some(rows[0], 0), "")
    rows.to_csv(folder / "texts.csv", index=False, header=False)
    return [folder / "texts.csv", "--label-column", "1"]


def photos(folder, n_rows):
    """The CIFAR-10 photos. Further ones are turned by a few degrees."""
    files = sorted(unpacked_photos(folder).rglob("*.jpg"), key=lambda file: (file.name, file))
    files = [files[row % len(files)] for row in range(n_rows)]
    kept = keep_some(np.array([file.parent.name for file in files]), 0)
    shutil.rmtree(folder / "photos", ignore_errors=True)
    for row, file in enumerate(files):
        target = folder / "photos" / (file.parent.name if kept[row] else "") / f"{row}.jpg"
        target.parent.mkdir(parents=True, exist_ok=True)
        Image.open(file).rotate(4 * (row // 2_000)).save(target, quality=95)
    return [folder / "photos"]


def network(folder, n_rows):
    """Cora. Further copies lose a tenth of their words, and a tenth of the edges cross over."""
    cora, rng = np.load(WIDE / "cora.npz"), np.random.default_rng(0)
    size, copies = len(cora["y"]), n_rows // len(cora["y"])
    X, y = np.tile(cora["X"], (copies, 1)), np.tile(cora["y"], copies).astype(int)
    X[size:][rng.random(X[size:].shape, np.float32) < 0.1] = 0
    edges = np.vstack([cora["edges"].astype(int) + size * copy for copy in range(copies)])
    edges[::10, 1] = (edges[::10, 1] + size) % n_rows
    y[CORA_LABELS:] = -1
    np.savez(folder / "network.npz", X=X, y=y, edges=edges)
    return [folder / "network.npz", "--edges", folder / "network.npz"]


ROUTES = {
    "Table": (table, 1_000, "none"),
    "Texts, TF-IDF": (texts, 7_600, "none"),
    "Texts, model": (texts, 760, "auto"),
    "Photos, pixels": (photos, 2_000, "none"),
    "Photos, model": (photos, 200, "auto"),
    "Network": (network, 2_708, "none"),
}


def timings(folder):
    """The whole command in a new process, with its kernels compiled and no embedding cached."""
    for route in chosen(ROUTES):
        make, usual, model = ROUTES[route]
        for n_rows in usual, 10 * usual:
            arguments = [*make(folder, n_rows), "--model", model]
            if model == "none" or n_rows == usual:
                command_seconds(folder, arguments)  # compiles kernels, and fetches any model
            for _ in range(RUNS if model == "none" and n_rows == usual else 1):
                shutil.rmtree(folder / "cache", ignore_errors=True)
                row = {"route": route, "rows": n_rows}
                row["seconds"] = command_seconds(folder, arguments)
                if model == "auto":
                    row["cached"] = command_seconds(folder, arguments)
                print(row, flush=True)
                yield row
        if make is network:
            with get_context("spawn").Pool(1, maxtasksperchild=1) as processes:
                for _ in range(RUNS):
                    seconds = processes.apply(cora_seconds)
                    yield {"route": "Network, the fit alone", "rows": usual, "seconds": seconds}


def cora_seconds():
    """This process's first fit, which includes loading the kernels."""
    data = read_own_data(WIDE / "cora.npz", ReadOptions(edges=str(WIDE / "cora.npz")))
    given = np.where(np.arange(len(data.y)) < CORA_LABELS, data.y, -1)
    start = time.perf_counter()
    RobustPropagation().fit(data.X, given, edges=data.edges)
    return time.perf_counter() - start


def command_seconds(folder, arguments):
    command = [sys.executable, "-c", "from sslkit.cli import main; raise SystemExit(main())"]
    environment = os.environ | {"SSLKIT_CACHE": str(folder / "cache")}
    start = time.perf_counter()
    subprocess.run(
        [*command, "label", *arguments],
        cwd=folder,
        env=environment,
        check=True,
        capture_output=True,
    )
    return time.perf_counter() - start


def processor():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    return model[1] if model else platform.machine()


def main():
    measure = {"accuracy": accuracy, "timings": timings}.get("".join(sys.argv[1:2]))
    if not measure:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        rows = pd.DataFrame(measure(Path(folder)))
    path = RECORD / f"labelling-{sys.argv[1]}.csv"
    packages = PACKAGES + (EXTRA if rows["route"].map(has_model).any() else ())
    versions = {name: version(name) for name in packages}
    if path.exists():
        rows = pd.concat([pd.read_csv(path, skiprows=1).query("route not in @rows.route"), rows])
        # The rows that stay may have used packages that these did not.
        versions = json.loads(path.read_text().splitlines()[0][1:])["versions"] | versions
    label = {"command": f"python -m benchmarks.labelling {sys.argv[1]}", "processor": processor()}
    label |= {"cores": os.cpu_count(), "versions": versions}
    RECORD.mkdir(exist_ok=True)
    path.write_text(f"# {json.dumps(label)}\n{rows.round(2).to_csv(index=False)}")


if __name__ == "__main__":
    main()
