"""What calling from Python costs."""

from pathlib import Path

import numpy as np

from harness import Run, library, peer, row, shared
from inputs import portraits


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
