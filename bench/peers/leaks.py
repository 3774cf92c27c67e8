"""TEST TRAIN METHOD OUTPUT: find the nearest row of TRAIN for each row of TEST with faiss, and its distance."""

import json
import sys
import time

import faiss
import numpy as np

start = time.perf_counter()
test, train = np.load(sys.argv[1]), np.load(sys.argv[2])
index = faiss.index_factory(train.shape[1], sys.argv[3])
index.train(train)
index.add(train)
if "IVF" in sys.argv[3]:
    faiss.extract_index_ivf(index).nprobe = 4
distances, nearest = index.search(test, 1)
np.savez(sys.argv[4], distances=distances[:, 0], nearest=nearest[:, 0])
print(json.dumps({"seconds": time.perf_counter() - start}))
