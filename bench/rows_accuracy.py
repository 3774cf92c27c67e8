"""Accuracy beside the peers, on the same draws. The seconds are for all the draws, and are not the point."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat
from sklearn.neighbors import kneighbors_graph

from harness import Run, facefold, row, shared
from inputs import portrait_ratings, portrait_views, portraits
from peers import scoring

Draws = dict[int, list[np.ndarray]]


def merit(got: np.ndarray, want: np.ndarray) -> float:
    return float(np.corrcoef(got, want)[0, 1] if want.dtype.kind == "f" else np.mean(got == want))


def summary(figures: dict[int, float]) -> str:
    return ", ".join(f"{size}: {figure:.3f}" for size, figure in figures.items())


def ours(folder: Path, inputs: Sequence[Path | str], y: np.ndarray, draws: Draws, names: np.ndarray | None = None) -> Run:
    ids = np.arange(len(y)) if names is None else names
    ratings, scores = folder / "ratings.csv", y.dtype.kind == "f"
    pd.DataFrame({"id": ids, "rating": y}).to_csv(ratings, index=False)
    runs, figures = [], {}
    for size, sets in draws.items():
        lists = [folder / f"test{i}.txt" for i in range(len(sets))]
        for path, rated in zip(lists, sets, strict=True):
            np.savetxt(path, np.delete(ids, rated), "%s")
        kind = "--column" if scores else "--classes"
        runs.append(facefold("evaluate", *inputs, "--ratings", ratings, kind, "rating", "--json", "--test", *lists))
        figures[size] = runs[-1].values["results"][0]["metrics"]["pc" if scores else "accuracy"]["mean"]
    return Run(sum(run.seconds for run in runs), max(run.peak_bytes for run in runs), {}, summary(figures))


def theirs(tasks: list[scoring.Task], x: np.ndarray, y: np.ndarray, draws: Draws) -> Run:
    """With several tasks, each size takes whichever does best on the test items, which favours the peer."""

    def mean(task: scoring.Task, sets: list[np.ndarray]) -> float:
        return float(np.mean([merit(np.delete(task(x, rated, y[rated]), rated), np.delete(y, rated)) for rated in sets]))

    start = time.perf_counter()
    figures = {size: max(mean(task, sets) for task in tasks) for size, sets in draws.items()}
    return Run(time.perf_counter() - start, 0, {}, summary(figures))


def at_random(items: int, sizes: list[int], repeats: int) -> Draws:
    random = np.random.default_rng(0)
    return {size: [random.choice(items, size, replace=False) for _ in range(repeats)] for size in sizes}


@row("accuracy-scut", "SCUT-FBP5500, PC by ratings, 50 draws", long=True)
def scut(folder: Path) -> dict[str, Run]:
    y = portrait_ratings()[1]
    draws = at_random(len(y), [50, 100, 200, 400], 50)
    return {"facefold": ours(folder, portrait_views(), y, draws), "RidgeCV": theirs([scoring.ridge()], portraits(), y, draws)}


def rated_photos(name: str, column: str, sizes: list[int]) -> Callable[[Path], dict[str, Run]]:
    def sides(folder: Path) -> dict[str, Run]:
        photos = shared(f"data/{name}/photos")
        facefold("embed", photos, "-o", folder / "default.npz")
        facefold("embed", photos, "--encoder", "siglip2,sface", "-o", folder / "faces.npz")
        views = np.load(folder / "default.npz")
        y = pd.read_csv(shared(f"data/{name}/ratings.csv"), index_col="photo")[column][views["ids"]].to_numpy()
        draws = at_random(len(y), sizes, 50)
        default = [folder / "default.npz"]
        return {
            "facefold": ours(folder, default, y, draws, views["ids"]),
            "--without auxiliary": ours(folder, [*default, "--without", "auxiliary"], y, draws, views["ids"]),
            "--encoder siglip2,sface": ours(folder, [folder / "faces.npz"], y, draws, views["ids"]),
            "RidgeCV": theirs([scoring.ridge()], views["pooled"], y, draws),
        }

    return sides


row("accuracy-mebeauty", "MEBeauty, the same", long=True)(rated_photos("mebeauty", "rating", [25, 50, 100, 200, 400]))
row("accuracy-scenes", "OASIS's beauty, the same", long=True)(rated_photos("oasis", "beauty", [25, 50, 100]))
row("accuracy-quality", "BIQ2021, the same", long=True)(rated_photos("biq2021", "rating", [25, 50, 100, 200]))


def classes(file: str, features: str, labels: str) -> Callable[[Path], dict[str, Run]]:
    def sides(folder: Path) -> dict[str, Run]:
        data, random = loadmat(shared(f"data/mat/{file}")), np.random.default_rng(0)
        x, y = data[features].astype(np.float32), np.unique(data[labels].ravel(), return_inverse=True)[1]
        members = [np.flatnonzero(y == label) for label in range(y.max() + 1)]
        draws = {each: [np.concatenate([random.choice(m, each, replace=False) for m in members]) for _ in range(10)] for each in (1, 5)}
        np.save(folder / "x.npy", x)
        graphs = [kneighbors_graph(x, k, include_self=True) for k in (4, 7, 15)]
        return {
            "facefold": ours(folder, [folder / "x.npy"], y, draws),
            "LabelSpreading, best of 6": theirs([scoring.spreading(a, g) for g in graphs for a in (0.9, 0.99)], x, y, draws),
            "Poisson learning, best of 2": theirs([scoring.poisson(k) for k in (10, 25)], x, y, draws),
        }

    return sides


row("accuracy-coil", "COIL20, accuracy by labels a class, 10 draws", long=True)(classes("COIL20.mat", "X", "Y"))
row("accuracy-usps", "USPS, the same", long=True)(classes("USPS.mat", "fea", "gnd"))


@row("accuracy-audit", "`audit`, 5% of 1,000 ratings moved by one point, 10 draws", long=True)
def audit(folder: Path) -> dict[str, Run]:
    from cleanlab.regression.rank import get_label_quality_scores
    from sklearn.linear_model import RidgeCV
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import cross_val_predict

    def by_facefold(rated: np.ndarray, given: np.ndarray) -> np.ndarray:
        pd.DataFrame({"id": rated, "rating": given}).to_csv(folder / "ratings.csv", index=False)
        facefold("audit", *portrait_views(), "--ratings", folder / "ratings.csv", "-o", folder / "audit.csv")
        return pd.read_csv(folder / "audit.csv", index_col="id").surprise[rated].to_numpy()

    def by_cleanlab(rated: np.ndarray, given: np.ndarray) -> np.ndarray:
        predicted = cross_val_predict(RidgeCV(np.logspace(-2, 5, 29)), portraits()[rated], given, cv=10)
        return -get_label_quality_scores(given, predicted)

    def measure(surprises: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Run:
        y, moved, random = portrait_ratings()[1], np.arange(1000) < 50, np.random.default_rng(1)
        start, areas, misses = time.perf_counter(), [], []
        for rated in at_random(len(y), [1000], 10)[1000]:
            surprise = surprises(rated, y[rated] + moved * random.choice([-1, 1], 1000))
            areas.append(roc_auc_score(moved, surprise))
            misses.append(50 - moved[np.argsort(-surprise)[:50]].sum())
        return Run(time.perf_counter() - start, 0, {}, f"AUROC {np.mean(areas):.3f}, {np.mean(misses):.1f} missed in the top 50")

    return {"facefold": measure(by_facefold), "cleanlab on RidgeCV": measure(by_cleanlab)}


@row("accuracy-labels", "`audit`, 300 of 2,000 labels of two clear classes flipped, 10 draws", long=True)
def flipped_labels(folder: Path) -> dict[str, Run]:
    from cleanlab.filter import find_label_issues
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    def by_facefold(labelled: np.ndarray, given: np.ndarray) -> np.ndarray:
        pd.DataFrame({"id": labelled, "class": np.where(given, "F", "M")}).to_csv(folder / "labels.csv", index=False)
        facefold("audit", *portrait_views(), "--ratings", folder / "labels.csv", "-o", folder / "audit.csv")
        return pd.read_csv(folder / "audit.csv", index_col="id").suspect[labelled].to_numpy()

    def by_cleanlab(labelled: np.ndarray, given: np.ndarray) -> np.ndarray:
        x = portraits()[labelled]
        x /= np.linalg.norm(x, axis=1, keepdims=True)
        probabilities = cross_val_predict(LogisticRegression(max_iter=300), x, given, method="predict_proba")
        return find_label_issues(given.astype(int), probabilities, n_jobs=1)

    def measure(suspects: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> Run:
        female = np.array([name[1] == "F" for name in portrait_ratings()[0]])
        flipped, start, precisions, recalls = np.arange(2000) < 300, time.perf_counter(), [], []
        for labelled in at_random(len(female), [2000], 10)[2000]:
            found = suspects(labelled, female[labelled] ^ flipped)
            precisions.append(flipped[found].mean())
            recalls.append(found[flipped].mean())
        figures = f"precision {np.mean(precisions):.3f}, recall {np.mean(recalls):.3f}"
        return Run(time.perf_counter() - start, 0, {}, figures)

    return {"facefold": measure(by_facefold), "cleanlab on logistic regression": measure(by_cleanlab)}
