"""Features for the rows."""

from pathlib import Path

import numpy as np

from harness import shared


def embeddings(rows: int, columns: int, seed: int = 0) -> np.ndarray:
    """Imitate embeddings: 100 overlapping topics of uneven size in 32 hidden dimensions, bent, with noise."""
    random = np.random.default_rng(seed)
    topics = random.choice(100, rows, p=random.dirichlet(np.full(100, 2.0)))
    spread = np.arange(1, 33) ** -0.5
    hidden = (random.standard_normal((100, 32))[topics] + random.standard_normal((rows, 32))) * spread
    x = np.tanh(hidden.astype(np.float32) @ random.standard_normal((32, columns), np.float32) / 3)
    x += 0.05 * random.standard_normal((rows, columns), np.float32)
    return x


def portraits() -> np.ndarray:
    """Return SigLIP 2's pooled output for SCUT-FBP5500, 5,500×768."""
    return np.load(shared("data/scut-fbp5500/siglip2/pooled.npy")).astype(np.float32)


def portrait_views() -> list[Path]:
    """Return the files of all four views of SCUT-FBP5500."""
    return [shared(f"data/scut-fbp5500/siglip2/{view}.npy") for view in ("pooled", "block10", "block11", "block12")]


def portrait_ratings() -> tuple[np.ndarray, np.ndarray]:
    """Return the photos' names and mean ratings, in the order of the views."""
    names, ratings = np.loadtxt(shared("data/scut-fbp5500/All_labels.txt"), str, unpack=True)
    return names, ratings.astype(float)
