"""FOLDER K METHOD: find the K+1 nearest rows, itself included, of each row of x.npy, and write them to index.bin.

The approximate methods raise their effort until they reach a recall of .95 on
the rows in truth.npz, and only that effort is timed.
"""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

folder, k, method = Path(sys.argv[1]), int(sys.argv[2]) + 1, sys.argv[3]
x, truth = np.load(folder / "x.npy"), np.load(folder / "truth.npz")
Attempts = Iterator[tuple[float, np.ndarray]]


def flat(x: np.ndarray) -> Attempts:
    import faiss

    start = time.perf_counter()
    index = faiss.IndexFlatL2(x.shape[1])
    index.add(x)
    found = index.search(x, k)[1]
    yield time.perf_counter() - start, found


def hnsw(x: np.ndarray) -> Attempts:
    import faiss

    start = time.perf_counter()
    index = faiss.IndexHNSWFlat(x.shape[1], 16)
    index.add(x)
    building = time.perf_counter() - start
    for index.hnsw.efSearch in (12, 16, 24, 32, 48, 64, 128):
        start = time.perf_counter()
        found = index.search(x, k)[1]
        yield building + time.perf_counter() - start, found


def descent(x: np.ndarray) -> Attempts:
    from pynndescent import NNDescent

    for kept in (12, 15, 20, 25, 30, 45):
        start = time.perf_counter()
        found = NNDescent(x, n_neighbors=kept, n_jobs=-1).neighbor_graph[0][:, :k]
        yield time.perf_counter() - start, found


search = {"flat": flat, "hnsw": hnsw, "descent": descent}[method]
next(search(x[:1000]))  # compiling and starting threads are not counted
for seconds, found in search(x):
    shared = (found[truth["sample"], :, None] == truth["nearest"][:, None, :]).sum(axis=(1, 2))
    if (shared - 1).mean() / (k - 1) >= 0.95:
        break
found.astype(np.int32).tofile(folder / "index.bin")
print(json.dumps({"seconds": seconds}))
