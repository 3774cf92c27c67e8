"""What calling from Python costs."""

from functools import partial
from pathlib import Path

import numpy as np

from harness import Run, library, peer, row, shared
from inputs import portraits


def save_inputs(folder: Path, rated: int) -> tuple[Path, Path]:
    ratings = np.loadtxt(shared("data/scut-fbp5500/All_labels.txt"), usecols=1)
    ratings[rated:] = np.nan
    np.save(folder / "x.npy", portraits())
    np.save(folder / "y.npy", ratings)
    return folder / "x.npy", folder / "y.npy"


def fit(rated: int, repeats: int, folder: Path) -> dict[str, Run]:
    inputs = save_inputs(folder, rated)
    pairs = [(library("fit", *inputs), peer("python_package.py", *inputs, "fit")) for _ in range(repeats)]
    sides = {}
    for call, key in [("first call", "seconds"), ("second call", "again")]:
        go, python = (min(run.values[key] for run in runs) for runs in zip(*pairs, strict=True))
        sides[f"Go, {call}"] = Run(go, pairs[0][0].peak_bytes, {})
        sides[f"Python, {call}"] = Run(python, pairs[0][1].peak_bytes, {}, f"{python / go - 1:+.0%} time")
    return sides


def predict(rated: int, folder: Path) -> dict[str, Run]:
    return {"from Python": peer("python_package.py", *save_inputs(folder, rated), "predict")}


for count, times in [(100, 7), (4400, 1)]:
    row(f"python-fit-{count}", f"fit 5,500×768 with {count:,} ratings")(partial(fit, count, times))
    row(f"python-predict-{count}", f"predict one row, after {count:,} ratings")(partial(predict, count))
