"""Kernels follow edits to what they call, and run without the compiler."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import sslkit

CALLEE = """
from sslkit.compiling import inner

@inner
def answer():
    return {}
"""
CALLER = """
from sslkit.callee import answer
from sslkit.compiling import kernel

@kernel()
def ask():
    return answer()
"""
ASK = "from sslkit.caller import ask; print(ask(), sum(ask.stats.cache_hits.values()))"

UNCOMPILED = """
import numpy as np, scipy.sparse as sparse, sslkit
from sslkit.graphs.search import NeighbourSearch, neighbours
from sslkit.solvers.linear import method

rng = np.random.default_rng(0)
truth = np.arange(104) % 2
X = rng.normal(size=(104, 8)) + 6 * truth[:, None]
y = np.where(np.arange(104) < 6, truth, -1)
for model in sslkit.LNP(), sslkit.SRLSC(), sslkit.GLRMCC(discrete=True):
    assert (model.fit(X[:40], y[:40]).transduction_ == truth[:40]).all()
method.MAX_DENSE_ROWS = 0
assert (sslkit.GLR().fit(X, y).transduction_ == truth).all()

wide = rng.normal(size=(106, 30))
codes = sslkit.feature_line_codes(wide[2:], queries=wide[:2])
assert (codes.gap <= 1e-6 * codes.objective).all()
words = sparse.random_array((30, 200), density=0.1, random_state=0).tocsr()
assert np.allclose(*(sslkit.feature_line_codes(W, 4).objective for W in (words, words.toarray())))

exact = NeighbourSearch(X).query(3).indices
neighbours.EXACT_ROWS, neighbours.TUNING_ROWS = 10, 50
assert (NeighbourSearch(X).query(3).indices == exact).mean() > 0.85
"""
CODES = """
import numpy as np, sslkit
X = np.random.default_rng(0).normal(size=(60, 20))
print(*sslkit.feature_line_codes(X, 40).objective)
"""


def run(program, cwd=None, **variables):
    command = [sys.executable, "-B", "-c", program]
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout.decode().split()


def test_an_edit_to_a_callee_in_another_file_recompiles_its_caller(tmp_path):
    package = tmp_path / "sslkit"
    package.mkdir()
    for name in "arrays.py", "compiling.py":
        shutil.copy(Path(sslkit.__file__).with_name(name), package)
    for name, source in {"__init__": "", "caller": CALLER, "callee": CALLEE.format(1)}.items():
        (package / f"{name}.py").write_text(source)
    assert [run(ASK, tmp_path), run(ASK, tmp_path)] == [["1", "0"], ["1", "1"]]
    (package / "callee.py").write_text(CALLEE.format(2))
    assert run(ASK, tmp_path) == ["2", "0"]


def test_the_run_that_compiles_rounds_as_later_runs_do(tmp_path):
    first, later = (run(CODES, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert len(first) == 60
    assert first == later


def test_every_kernel_runs_as_plain_python():
    run(UNCOMPILED, NUMBA_DISABLE_JIT="1")
