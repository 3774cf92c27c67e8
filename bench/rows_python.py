"""What calling from Python costs."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from harness import Run, facefold, library, peer, row, shared
from inputs import portrait_ratings, portraits


def compare(folder: Path, rated: int, processes: int, calls: int) -> dict[str, Run]:
    """Give the medians over some processes a side, each of which fits several times."""
    ratings = np.loadtxt(shared("data/scut-fbp5500/All_labels.txt"), usecols=1)
    ratings[rated:] = np.nan
    np.save(folder / "x.npy", portraits())
    np.save(folder / "y.npy", ratings)
    arguments = folder / "x.npy", folder / "y.npy", calls
    pairs = [(library("fit", *arguments), peer("python_package.py", *arguments)) for _ in range(processes)]
    seconds = np.array([[run.values["calls"] for run in pair] for pair in pairs])  # process, side, call
    (go_peak, python_peak), sides = (run.peak_bytes for run in pairs[0]), {}
    for name, chosen in [("first fit", seconds[..., :1]), ("later fits", seconds[..., 1:])][:calls]:
        go, python = np.median(chosen, axis=(0, 2))
        sides[f"Go, {name}"] = Run(go, go_peak, {})
        sides[f"Python, {name}"] = Run(python, python_peak, {}, f"{python / go - 1:+.0%} time")
    return sides | {"Python, predict one row": Run(pairs[0][1].values["predict"], python_peak, {})}


@row("python-100", "Python against Go, 5,500×768, 100 ratings")
def few_ratings(folder: Path) -> dict[str, Run]:
    return compare(folder, 100, processes=9, calls=3)


@row("python-4400", "Python against Go, 5,500×768, 4,400 ratings")
def many_ratings(folder: Path) -> dict[str, Run]:
    return compare(folder, 4400, processes=1, calls=1)


@row("python-jobs", "each job, with cached photos; Python gets its tables as data frames")
def jobs(folder: Path) -> dict[str, Run]:
    names, values = portrait_ratings()
    photos, orl, wild = shared("data/scut-fbp5500/Images"), shared("data/orl"), folder / "wild"
    shutil.copytree(shared("data/mebeauty/photos"), wild)
    shutil.copy(shared("data/mebeauty/ratings.csv"), folder / "wild.csv")
    pd.DataFrame({"id": names, "rating": values})[:200].to_csv(folder / "ratings.csv", index=False)
    pd.DataFrame({"id": range(200), "rating": values[:200]}).to_csv(folder / "rows.csv", index=False)
    np.save(folder / "x.npy", portraits())
    rated, scored = {"ratings": f"@{folder}/ratings.csv"}, {"scores": f"@{folder}/scores.csv"}
    env, model, gallery = {"FACEFOLD_MODELS": str(shared("models"))}, folder / "model", folder / "gallery"
    facefold("score", photos, "--ratings", folder / "ratings.csv", "-o", folder / "scores.csv", "--save", model)
    calls: list[tuple[str, Any, Any]] = [
        *((name, [photos], dict(rated)) for name in ("score", "suggest", "audit", "evaluate", "explain")),
        ("score", [f"@{folder}/x.npy"], {"ratings": f"@{folder}/rows.csv"}),
        ("predict", [model, photos], {}),
        ("select", [photos], {**scored, "top": 100}),
        *((name, [photos], {}) for name in ("duplicates", "entropy", "embed")),
        ("stars", [wild], {"scores": f"@{folder}/wild.csv"}),
        ("people", [orl], {}),
        *((name, [gallery, orl], {}) for name in ("enroll", "identify")),
    ]
    sides = {}
    for name, arguments, options in calls:
        words = [*arguments, *(word for key, value in options.items() for word in (f"--{key}", value))]
        line = [str(word).removeprefix("@") for word in words] + ["-o", str(folder / "x.npz")] * (name == "embed")
        program = facefold(name, *line, env=env, repeats=4)
        python = peer(
            "python_jobs.py", name, folder, json.dumps(arguments, default=str), json.dumps(options), env=env, repeats=4
        )
        python.accuracy = f"{python.seconds / program.seconds - 1:+.0%} beside the program's {program.seconds:.3g} s"
        sides[f"`{name}`" + " of an array" * (f"`{name}`" in sides)] = python
    return sides
