"""Time the Python package of this checkout: FEATURES RATINGS fit|predict."""

import json
import statistics
import sys
import time
import timeit
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def main(features: str, ratings: str, work: str) -> float:
    sys.path.insert(0, str(ROOT / "python"))
    from facefold import _program

    _program.PROGRAM = str(ROOT / "bin" / "facefold")
    from facefold import GraphRegressor

    x, y = np.load(features), np.load(ratings)
    start = time.perf_counter()
    model = GraphRegressor().fit(x, y)
    if work == "fit":
        return time.perf_counter() - start
    return statistics.median(timeit.repeat(lambda: model.predict(x[-1:]), number=1, repeat=200))


if __name__ == "__main__":
    print(json.dumps({"seconds": main(*sys.argv[1:])}))
