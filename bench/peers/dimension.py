"""ESTIMATOR FILE.npy...: estimate each file's dimension with scikit-dimension."""

import json
import sys
import time

import numpy as np
import skdim

name, *paths = sys.argv[1:]


def estimate(x: np.ndarray) -> float:
    if name == "KNN":  # its default subsets have 3 to 6 points
        estimator = skdim.id.KNN(k=5, ps=np.linspace(len(x) // 4, len(x) // 2, 5, dtype=int), gamma=1, random_state=0)
    elif name == "DANCoFit":
        estimator = skdim.id.DANCo(ver=name, random_state=0)
    else:
        estimator = getattr(skdim.id, name)()
    return float(estimator.fit(x).dimension_)


inputs = [np.load(path) for path in paths]
estimate(inputs[0][:200])  # compiling is not counted
start = time.perf_counter()
dimensions = [estimate(x) for x in inputs]
print(json.dumps({"seconds": time.perf_counter() - start, "dimensions": dimensions}))
