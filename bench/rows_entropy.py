"""Intrinsic dimension, beside scikit-dimension."""

import warnings
from pathlib import Path

import numpy as np

from harness import Run, facefold, peer, row
from inputs import portraits


@row("entropy-time", "dimension of 5,500×768; facefold's whole process, with intervals")
def speed(folder: Path) -> dict[str, Run]:
    np.save(source := folder / "x.npy", portraits())
    sides = {"facefold": facefold("entropy", source, "--json", repeats=5)}
    sides["facefold"].accuracy = f"dimension {sides['facefold'].values['dimension']:.1f}"
    for name, repeats in (("TwoNN", 3), ("KNN", 1)):
        side = sides[f"scikit-dimension {name}"] = peer("dimension.py", name, source, repeats=repeats)
        side.accuracy = f"dimension {side.values['dimensions'][0]:.1f}"
    return sides


@row("entropy-error", "dimension of scikit-dimension's 24 manifolds, 2,500 points each")
def error(folder: Path) -> dict[str, Run]:
    with warnings.catch_warnings(action="ignore"):
        from skdim.datasets import BenchmarkManifolds
    manifolds = BenchmarkManifolds(random_state=1)
    truth = manifolds.truth["Intrinsic Dimension"]
    paths = [folder / f"{name}.npy" for name in truth.index]
    for name, x in manifolds.generate(n=2500).items():
        np.save(folder / f"{name}.npy", x)
    runs = [facefold("entropy", path, "--json") for path in paths]
    found = {"dimensions": [run.values["dimension"] for run in runs]}
    sides = {"facefold": Run(sum(run.seconds for run in runs), max(run.peak_bytes for run in runs), found)}
    for name in ("DANCoFit", "GRIDE", "TwoNN", "MLE", "KNN"):
        sides[f"scikit-dimension {name}"] = peer("dimension.py", name, *paths)
    for side in sides.values():
        side.accuracy = f"mean error {np.mean(abs(side.values['dimensions'] / truth - 1)):.1%}"
    return sides
