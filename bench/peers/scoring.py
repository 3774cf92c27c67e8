"""The peers of scoring: scoring.py TASK FOLDER.

FOLDER holds x.npy and y.npy, which is NaN for the unrated. The answer goes to peer.npy.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

Task = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def ridge() -> Task:
    from sklearn.linear_model import RidgeCV

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        return RidgeCV(np.logspace(-2, 5, 29)).fit(x[rated], y).predict(x)

    return task


def svr_grid() -> Task:
    from sklearn.model_selection import GridSearchCV
    from sklearn.svm import SVR

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        grid = {"C": [0.3, 1, 3], "gamma": np.array([0.1, 0.3, 1]) / x.var(0).sum()}
        return GridSearchCV(SVR(), grid, cv=3, n_jobs=-1).fit(x[rated], y).predict(x)

    return task


def spreading(alpha: float = 0.99, graph: object = None) -> Task:
    """With a graph, that stands in for its own ten neighbours."""
    from sklearn.semi_supervised import LabelSpreading

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        labels = np.full(len(x), -1)
        labels[rated] = y
        kernel = "knn" if graph is None else lambda *_: graph
        return LabelSpreading(kernel, n_neighbors=10, alpha=alpha, max_iter=1000).fit(x, labels).transduction_

    return task


def laplace() -> Task:
    import graphlearning

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        return graphlearning.ssl.laplace(graphlearning.weightmatrix.knn(x, 10)).fit_predict(rated, y.astype(int))

    return task


def poisson(neighbors: int) -> Task:
    import graphlearning

    graphs: dict[int, object] = {}

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        if id(x) not in graphs:
            graphs[id(x)] = graphlearning.weightmatrix.knn(x, neighbors)
        return graphlearning.ssl.poisson(graphs[id(x)], solver="gradient_descent").fit_predict(rated, y)

    return task


def nfme() -> Task:
    """The paper's closed form, at β = 10, μ = 0.1, γ = 1 and t0 = 1."""

    def task(x: np.ndarray, rated: np.ndarray, y: np.ndarray) -> np.ndarray:
        beta, mu, gamma, n, x = 10, 0.1, 1, len(x), x.astype(float)
        lengths = (x * x).sum(1)
        scaled = (lengths + lengths[:, None] - 2 * x @ x.T) / (2 * x.var(0, ddof=1).sum())
        near = np.zeros((n, n), bool)
        np.put_along_axis(near, np.argpartition(scaled, 11)[:, :11], True, axis=1)
        affinity = np.exp(-scaled) * ((near | near.T) & ~np.eye(n, dtype=bool))
        root = affinity.sum(1) ** -0.5
        g = np.exp(-scaled / 2)
        g -= g.mean(0)
        system = np.eye(n) - affinity * root * root[:, None] + mu * gamma * (np.linalg.inv(gamma * g @ g.T + np.eye(n)) - 1 / n)
        system[rated, rated] += beta
        return np.linalg.solve(system, beta * np.bincount(rated, y, n))

    return task


TASKS: dict[str, Callable[[], Task]] = {"ridge": ridge, "svr": svr_grid, "spreading": spreading, "laplace": laplace, "nfme": nfme}

if __name__ == "__main__":
    name, folder = sys.argv[1], Path(sys.argv[2])
    run = TASKS[name]()
    features, ratings = np.load(folder / "x.npy"), np.load(folder / "y.npy")
    items = np.flatnonzero(~np.isnan(ratings))
    start = time.perf_counter()
    np.save(folder / "peer.npy", run(features, items, ratings[items]))
    if name != "ridge":  # which is timed as a whole script
        print(json.dumps({"seconds": time.perf_counter() - start}))
