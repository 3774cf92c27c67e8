"""Queries: searching by words, taking what is sure, and outliers."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, roc_auc_score

from harness import CACHE, Run, facefold, peer, row, shared
from inputs import embeddings, portrait_ratings, portrait_views, portraits

# The commonest themes of OASIS. A photo's name is its theme without spaces, and a number.
THEMES = [
    *("dog", "thunderstorm", "gun", "destruction", "frustrated pose", "dessert", "cold", "beach", "alcohol"),
    *("lightning", "food", "bark", "tornado", "skydiving", "shot", "angry face", "parasailing", "graveyard"),
    *("car accident", "rollercoaster"),
]


def search_accuracy(fits: pd.DataFrame) -> str:
    """Judge a table with a row for each photo, and a column for each theme."""
    themes = fits.index.str.replace(r"\d+\..*", "", regex=True).str.lower()
    precisions = [average_precision_score(themes == theme.replace(" ", ""), fits[theme]) for theme in THEMES]
    return f"mean average precision {np.mean(precisions):.3f}"


@row("search", "embed 231 OASIS photos, and search them for 20 themes")
def search(folder: Path) -> dict[str, Run]:
    photos, output = shared("data/oasis/photos"), folder / "fits.csv"
    facefold("cache", "clear", env=CACHE)
    runs, fits = [], {}
    for theme in THEMES:
        runs.append(facefold("select", photos, "--search", theme, "--where", "relevance>=0", "-o", output, env=CACHE))
        fits[theme] = pd.read_csv(output, index_col="id")["score"]
    seconds, peak = sum(run.seconds for run in runs), max(run.peak_bytes for run in runs)
    theirs = peer("search.py", photos, output, *THEMES, torch=True)
    theirs.accuracy = search_accuracy(pd.read_csv(output, index_col="id"))
    return {"facefold": Run(seconds, peak, {}, search_accuracy(pd.DataFrame(fits))), "transformers": theirs}


def best_recall(is_member: pd.Series, probability: pd.Series, share: float) -> float:
    """Return the recall of the threshold that somebody who knew the truth would choose."""
    right = is_member[probability.sort_values(ascending=False).index].cumsum()
    return float(right[right / np.arange(1, len(right) + 1) >= share].max() / is_member.sum())


@row("sure", "`--sure 0.95` on SCUT-FBP5500's upper and lower half, 100 draws of 500 labels", long=True)
def sure(folder: Path) -> dict[str, Run]:
    share, draws = 0.95, 100
    ratings = portrait_ratings()[1]
    truth = pd.Series(np.where(ratings > np.median(ratings), "upper", "lower"), name="label").rename_axis("id")
    labels, scores, kept = folder / "labels.csv", folder / "scores.csv", folder / "kept.csv"
    outcomes = []
    for draw in range(draws):
        truth.sample(500, random_state=draw).to_csv(labels)
        facefold("score", *portrait_views(), "--ratings", labels, "-o", scores, env=CACHE)
        arguments = ("--scores", scores, "--sure", share, "--keep-duplicates", "-o", kept)
        side = facefold("select", portrait_views()[0], *arguments, env=CACHE)
        probabilities = pd.read_csv(scores, index_col="id")
        for label, taken in pd.read_csv(kept).groupby("set"):
            right = (truth[taken["id"]] == label).sum()
            best = best_recall(truth == label, probabilities[f"p_{label}"], share)
            outcomes.append((draw, right, len(taken), right / (truth == label).sum(), best))
    table = pd.DataFrame(outcomes, columns=["draw", "right", "taken", "recall", "best"])
    whole = table.groupby("draw").sum()
    is_met = table["right"] >= share * table["taken"]
    side.accuracy = (
        f"met in {(whole['right'] >= share * whole['taken']).sum()} draws, "
        f"and for both classes in {is_met.groupby(table['draw']).all().sum()}; "
        f"recall {table['recall'].mean():.3f}, at the best threshold {table['best'].mean():.3f}"
    )
    return {"facefold": side}


def outliers(folder: Path, usual: np.ndarray, strays: np.ndarray) -> dict[str, Run]:
    source, ranks, scores = folder / "x.npy", folder / "ranks.csv", folder / "scores.npy"
    np.save(source, np.vstack([usual, strays]))
    is_stray = np.arange(len(usual) + len(strays)) >= len(usual)
    ours = facefold("select", source, "--show", "uniqueness", "-o", ranks, env=CACHE)
    theirs = peer("outliers.py", source, scores)
    for side, found in ((ours, pd.read_csv(ranks)["uniqueness"]), (theirs, -np.load(scores))):
        precision = average_precision_score(is_stray, found)
        side.accuracy = f"AUC {roc_auc_score(is_stray, found):.3f}, average precision {precision:.3f}"
    return {"facefold, whole process": ours, "cleanlab": theirs}


def pooled(folder: Path, name: str, count: int) -> np.ndarray:
    """Embed some photos of a set, evenly spaced."""
    paths = sorted(path for path in shared(f"data/{name}").rglob("*.jpg"))
    facefold("embed", *paths[:: len(paths) // count][:count], "-o", folder / f"{name}.npz", env=CACHE)
    return np.asarray(np.load(folder / f"{name}.npz")["pooled"])


@row("uniqueness-portraits", "outliers: 25 scenes and 25 portraits of another set, among 5,500 portraits")
def among_portraits(folder: Path) -> dict[str, Run]:
    return outliers(folder, portraits(), np.vstack([pooled(folder, "oasis", 25), pooled(folder, "mebeauty", 25)]))


@row("uniqueness-large", "outliers: 300 rows with a little more noise, among 30,000×768")
def among_many(folder: Path) -> dict[str, Run]:
    x = embeddings(30_300, 768)
    noise = 0.2 * np.random.default_rng(1).standard_normal((300, 768), np.float32)
    return outliers(folder, x[:30_000], x[30_000:] + noise)
