"""Time the Python package of this checkout: FEATURES RATINGS fit|predict."""

import json
import statistics
import sys
import timeit
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]


def main(features: str, ratings: str, work: str) -> dict[str, float]:
    sys.path.insert(0, str(ROOT / "python"))
    from facefold import _program

    _program.PROGRAM = str(ROOT / "bin" / "facefold")
    from facefold import GraphRegressor

    x, y = np.load(features), np.load(ratings)
    model = GraphRegressor()
    if work == "fit":
        first, again = timeit.repeat(lambda: model.fit(x, y), number=1, repeat=2)
        return {"seconds": first, "again": again}
    model.fit(x, y)
    return {"seconds": statistics.median(timeit.repeat(lambda: model.predict(x[-1:]), number=1, repeat=200))}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
