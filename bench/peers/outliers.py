"""cleanlab's score of each row, which is low for an outlier: outliers.py FEATURES.npy OUTPUT.npy.

Loading and importing are not timed.
"""

import json
import sys
import time

import numpy as np
from cleanlab.outlier import OutOfDistribution

if __name__ == "__main__":
    features = np.load(sys.argv[1])
    start = time.perf_counter()
    scores = OutOfDistribution().fit_score(features=features, verbose=False)
    print(json.dumps({"seconds": time.perf_counter() - start}))
    np.save(sys.argv[2], scores)
