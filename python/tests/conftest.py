"""Small drawn inputs, and the program that the package carries."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from numpy.typing import NDArray

from facefold._program import PROGRAM

Floats = NDArray[np.float64]


def run(*arguments: object) -> str:
    """Run the program, and return its standard output."""
    command = [PROGRAM, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def few(values: Floats, count: int) -> Floats:
    """Keep the first ratings only."""
    return np.where(np.arange(len(values)) < count, values, np.nan)


def draw_discs(folder: Path, count: int) -> Floats:
    """Draw photos of a disc, and return its radius in each."""
    random = np.random.default_rng(0)
    radii, (y, x) = random.uniform(8, 24, count), np.mgrid[-32:32, -32:32]
    folder.mkdir(parents=True)
    for k, radius in enumerate(radii):
        pixels = 200 * (np.hypot(x, y) < radius) + random.integers(0, 40, x.shape)
        (folder / f"{k:03}.pgm").write_bytes(b"P5 64 64 255\n" + pixels.astype("u1").tobytes())
    return radii


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory: pytest.TempPathFactory, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FACEFOLD_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def curve() -> tuple[Floats, Floats]:
    """Points near a bent line in five dimensions, and their place along it."""
    random = np.random.default_rng(0)
    place = random.uniform(0, 3, 200)
    bent = np.column_stack([np.sin(place), np.cos(place), place]) @ random.normal(size=(3, 5))
    return bent + random.normal(0, 0.02, bent.shape), place + random.normal(0, 0.05, 200)
