"""INPUT.npy OUTPUT.bin K METHOD EFFORT: write each row's K+1 nearest rows as int32, itself included."""

import json
import sys
import time

import numpy as np

source, target, count, method, effort = sys.argv[1:]
x, k = np.load(source), int(count) + 1

if method == "descent":
    from pynndescent import NNDescent

    def search(x: np.ndarray) -> np.ndarray:
        return NNDescent(x, n_neighbors=int(effort), n_jobs=-1, random_state=0).neighbor_graph[0][:, :k]
else:
    import faiss

    def search(x: np.ndarray) -> np.ndarray:
        if method == "flat":
            index = faiss.IndexFlatL2(x.shape[1])
        else:
            index = faiss.IndexHNSWFlat(x.shape[1], 16)
            index.hnsw.efSearch = int(effort)
        index.add(x)
        return index.search(x, k)[1]


search(x[:1000])  # compiling and starting threads are not counted
start = time.perf_counter()
found = search(x)
print(json.dumps({"seconds": time.perf_counter() - start}))
found.astype(np.int32).tofile(target)
