"""Time the Python package of this checkout: FEATURES RATINGS CALLS. It fits that many times, and then predicts one row."""

import json
import statistics
import sys
import timeit
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def main(features: str, ratings: str, calls: str) -> dict[str, object]:
    sys.path.insert(0, str(ROOT / "python"))
    from facefold import _program

    _program.PROGRAM = str(ROOT / "bin" / "facefold")
    from facefold import GraphRegressor

    x, y = np.load(features), np.load(ratings)
    model = GraphRegressor()
    fits = timeit.repeat(lambda: model.fit(x, y), number=1, repeat=int(calls))
    predictions = timeit.repeat(lambda: model.predict(x[-1:]), number=1, repeat=100)
    return {"calls": fits, "predict": statistics.median(predictions)}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
