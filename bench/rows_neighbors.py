"""The 10-neighbour graph."""

from pathlib import Path

import numpy as np

from harness import Run, library, peer, row
from inputs import embeddings, portraits

K = 10


class Graph:
    """Runs searches on one input, and judges them on 1,000 rows by float64 distances."""

    def __init__(self, folder: Path, x: np.ndarray) -> None:
        self.input, self.output = folder / "x.npy", folder / "index.bin"
        np.save(self.input, x)
        self.x = x.astype(np.float64)
        self.sample = np.random.default_rng(1).choice(len(x), 1000, replace=False)
        norms = np.einsum("ij,ij->i", self.x, self.x)
        parts = np.array_split(self.sample, 20)
        nearest = np.vstack([np.argpartition(norms - 2 * self.x[part] @ self.x.T, K)[:, : K + 1] for part in parts])
        np.savez(folder / "truth.npz", sample=self.sample, nearest=nearest)
        self.reach = self.distances(nearest).max(axis=1, keepdims=True)

    def distances(self, index: np.ndarray) -> np.ndarray:
        return np.linalg.norm(self.x[index] - self.x[self.sample, None], axis=2)

    def judge(self, run: Run) -> Run:
        index = np.fromfile(self.output, np.int32).reshape(len(self.x), -1)[self.sample]
        found = (self.distances(index) <= self.reach * (1 + 1e-6)) & (index != self.sample[:, None]) & (index >= 0)
        run.accuracy = f"recall {np.minimum(found.sum(axis=1), K).mean() / K:.3f}"
        return run

    def ours(self, search: str, repeats: int = 1) -> Run:
        return self.judge(library("neighbors", self.input, self.output, K, search, repeats=repeats))

    def theirs(self, method: str, repeats: int = 1) -> Run:
        return self.judge(peer("neighbors.py", self.input.parent, K, method, repeats=repeats))


def exact(folder: Path, x: np.ndarray, repeats: int) -> dict[str, Run]:
    graph = Graph(folder, x)
    return {"facefold": graph.ours("exact", repeats), "faiss flat": graph.theirs("flat", repeats=repeats)}


def approximate(folder: Path, x: np.ndarray) -> dict[str, Run]:
    graph = Graph(folder, x)
    return {
        "facefold": graph.ours("approximate"),
        "faiss HNSW": graph.theirs("hnsw"),
        "pynndescent": graph.theirs("descent"),
    }


@row("exact-768", "exact graph, 5,500×768")
def exact_768(folder: Path) -> dict[str, Run]:
    return exact(folder, portraits(), 5)


@row("exact-128", "exact graph, 50,000×128")
def exact_128(folder: Path) -> dict[str, Run]:
    return exact(folder, embeddings(50_000, 128), 1)


@row("approximate-128", "approximate graph, 200,000×128")
def approximate_128(folder: Path) -> dict[str, Run]:
    return approximate(folder, embeddings(200_000, 128))


@row("approximate-768", "approximate graph, 100,000×768")
def approximate_768(folder: Path) -> dict[str, Run]:
    return approximate(folder, embeddings(100_000, 768))


@row("graph-million", "approximate graph, 1,000,000×128", long=True)
def million(folder: Path) -> dict[str, Run]:
    return {"facefold": Graph(folder, embeddings(1_000_000, 128)).ours("approximate")}
