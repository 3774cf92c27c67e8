"""Features for the rows."""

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
