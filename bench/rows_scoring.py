"""Features to scores. facefold is timed as a whole process, intervals included; its peers once they have loaded."""

from pathlib import Path

import numpy as np
import pandas as pd

from harness import Run, facefold, peer, row, shared
from inputs import embeddings, portrait_ratings, portrait_views, portraits


class Problem:
    """Features with their true values, some of them given as ratings."""

    def __init__(self, folder: Path, x: np.ndarray, truth: np.ndarray, rated: int) -> None:
        self.folder, self.truth = folder, truth
        self.unrated = np.random.default_rng(0).permutation(len(x)) >= rated
        np.save(folder / "x.npy", x)
        np.save(folder / "y.npy", np.where(self.unrated, np.nan, truth))
        self.rate(np.arange(len(x)))

    def rate(self, ids: np.ndarray) -> None:
        pd.DataFrame({"id": ids, "rating": self.truth})[~self.unrated].to_csv(self.folder / "ratings.csv", index=False)
        self.ids = ids

    def judge(self, run: Run, answer: np.ndarray) -> Run:
        got, want = answer[self.unrated], self.truth[self.unrated]
        run.accuracy = f"PC {np.corrcoef(got, want)[0, 1]:.3f}" if want.dtype.kind == "f" else f"{np.mean(got == want):.1%} right"
        return run

    def ours(self, *arguments: object, inputs: list[Path] | None = None, repeats: int = 1) -> Run:
        output, ratings = self.folder / "scores.csv", self.folder / "ratings.csv"
        run = facefold("score", *(inputs or [self.folder / "x.npy"]), "--ratings", ratings, "-o", output, *arguments, repeats=repeats)
        scores = pd.read_csv(output, index_col="id").loc[self.ids]
        self.judge(run, scores.score.to_numpy())
        if scores.low.notna().all():
            run.accuracy += f", coverage {((scores.low <= self.truth) & (self.truth <= scores.high))[self.unrated].mean():.1%}"
        return run

    def theirs(self, task: str, repeats: int = 1) -> Run:
        return self.judge(peer("scoring.py", task, self.folder, repeats=repeats), np.load(self.folder / "peer.npy"))


def large(folder: Path, rows: int, rated: int) -> Problem:
    x, random = embeddings(rows, 128), np.random.default_rng(1)
    first, second = (x @ random.standard_normal((128, 2), np.float32)).T
    truth = first / first.std() + np.sin(2 * second / second.std()) / 2 + 0.3 * random.standard_normal(rows)
    return Problem(folder, x, truth, rated)


@row("score-cached", "`score`, 5,500 cached photos, 200 ratings, whole process", long=True)
def cached(folder: Path) -> dict[str, Run]:
    """The first of the runs embeds the photos, if the cache lacks them."""
    names, ratings = portrait_ratings()
    problem = Problem(folder, portraits(), ratings, 200)
    problem.rate(names)
    photos = [shared("data/scut-fbp5500/Images")]
    return {"facefold": problem.ours(inputs=photos, repeats=5), "RidgeCV script": problem.theirs("ridge", 5)}


@row("score-many", "`auto`, 4,400 ratings of 5,500 photos")
def many(folder: Path) -> dict[str, Run]:
    problem = Problem(folder, portraits(), portrait_ratings()[1], 4400)
    return {"facefold": problem.ours(inputs=portrait_views()), "SVR, 3×3 grid, three folds": problem.theirs("svr")}


@row("nfme", "NFME at one setting, 5,500×768, 4,400 ratings")
def nfme(folder: Path) -> dict[str, Run]:
    problem = Problem(folder, portraits(), portrait_ratings()[1], 4400)
    setting = ["--method", "nfme", "--beta", "10", "--mu", "0.1", "--gamma", "1", "--width", "1"]
    return {"facefold": problem.ours(*setting), "NumPy closed form": problem.theirs("nfme")}


@row("propagation", "graph and propagation, 50,000×128, 500 labels")
def propagation(folder: Path) -> dict[str, Run]:
    x = embeddings(50_000, 128)
    problem = Problem(folder, x, (x @ np.random.default_rng(1).standard_normal((128, 10))).argmax(1), 500)
    return {
        "facefold lgc": problem.ours("--classes", "rating", "--method", "lgc"),
        "LabelSpreading": problem.theirs("spreading"),
        "GraphLearning": problem.theirs("laplace"),
    }


@row("score-million", "`score`, 1,000 ratings", long=True)
def million(folder: Path) -> dict[str, Run]:
    return {f"{rows:,}×128": large(folder, rows, 1000).ours() for rows in (1_000_000, 100_000)}


@row("score-ratings", "`score`, half of the rows rated", long=True)
def many_ratings(folder: Path) -> dict[str, Run]:
    return {f"{rows:,}×128": large(folder, rows, rows // 2).ours() for rows in (100_000, 10_000)}
