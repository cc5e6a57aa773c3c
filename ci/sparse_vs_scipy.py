"""Times the CPU plugin's sparse ops and SciPy's, taking turns op by op.

Usage: sparse_vs_scipy.py ASSAY
It fails if ours are slower as a geometric mean, or a worker takes 2 GiB.
"""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

OPS = ("add", "multiply", "matrix_vector", "matrix_matrix", "sddmm", "einsum")
SAMPLED_DEPTH = 64  # As in conformance/suites/performance/sparse.cc.
MOST_BYTES = 2 << 30

Work = Callable[[], object]


def median_seconds(work: Work) -> float:
    work()
    times: list[float] = []
    while len(times) < 3 or sum(times) < 0.1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def ways_in_scipy(op: str, layout: str, density: float, side: int) -> list[Work]:
    """Where SciPy has no one call for the op, it gets the faster of several ways."""
    random = np.random.default_rng(0)

    def matrix() -> Any:
        kept = random.random((side, side)) < density
        values = kept * random.integers(1, 5, kept.shape)
        return sparse.csr_array(values.astype(np.float32)).asformat(layout)

    a, b = matrix(), matrix()
    vector = random.random(side, dtype=np.float32)
    left = random.random((side, SAMPLED_DEPTH), dtype=np.float32)
    right = random.random((SAMPLED_DEPTH, side), dtype=np.float32)
    rows, columns = a.nonzero()
    ways: dict[str, list[Work]] = {
        "add": [lambda: a + b],
        "multiply": [lambda: a.multiply(b)],
        "matrix_vector": [lambda: a @ vector],
        "matrix_matrix": [lambda: a @ b],
        "sddmm": [
            lambda: a.multiply(left @ right),
            lambda: a.data * (left @ right)[rows, columns],
        ],
        # SciPy is spared regrouping the indices.
        "einsum": [lambda: a.T @ b],
    }
    return ways[op]


def our_seconds(assay: str, op: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = [assay, "bench", "--config", "cpu", "--level", "full", "--rounds", "3"]
        command += ["--filter", f"performance/sparse/{op}/*/composite", "--out", folder]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        report = json.loads(Path(folder, "report.json").read_text())
    return {case["id"]: case["run_seconds"] for case in report["configs"][0]["cases"]}


def main(assay: str) -> int:
    ratios: list[float] = []
    print(f"{'op':<14} {'ours over SciPy':>15} {'least':>6} {'most':>6}")
    for op in OPS:
        of_op = []
        for name, seconds in our_seconds(assay, op).items():
            layout, density, side = name.split("/")[3:6]
            ways = ways_in_scipy(op, layout, float(density), int(side))
            of_op.append(seconds / min(map(median_seconds, ways)))
        mean = statistics.geometric_mean(of_op)
        print(f"{op:<14} {mean:>15.2f} {min(of_op):>6.2f} {max(of_op):>6.2f}", flush=True)
        ratios += of_op
    overall = statistics.geometric_mean(ratios)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
    print(f"{'all':<14} {overall:>15.2f}, over {len(ratios)} workloads")
    print(f"The largest worker took {peak >> 20} MiB.")
    return 0 if overall <= 1 and peak < MOST_BYTES else 1


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(sys.argv[1]))
