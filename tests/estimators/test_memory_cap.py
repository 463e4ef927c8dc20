import os
import subprocess
import sys

import pytest

UNDER_A_CAP = """
import resource
import numpy as np
import sslkit

X = np.random.default_rng(0).normal(size=(700_000, 15))
y = np.where(np.arange(len(X)) < 20, np.arange(len(X)) % 2, -1)
sslkit.GLR(n_jobs=1).fit(X[:500], y[:500])
with open("/proc/self/statm") as status:
    used = int(status.read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 50_000_000,) * 2)
for model in (sslkit.LapRLS(), sslkit.SRLSC(), sslkit.SANFSP(n_candidates=None)):
    try:
        model.fit(X, y)
    except sslkit.SizeLimitError as refusal:
        print(refusal)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems do not enforce the cap")
def test_quadratic_methods_refuse_with_too_little_memory_to_copy_the_rows():
    run = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP],
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    refusals = run.stdout.splitlines()
    assert len(refusals) == 3
    assert all("at most" in line and "700,000" in line for line in refusals)
    assert "n_candidates" in refusals[-1]
