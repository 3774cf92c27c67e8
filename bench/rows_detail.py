"""Focus at a camera's resolution, which the encoder's small input hides."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageFilter
from sklearn.metrics import roc_auc_score

from harness import Run, facefold, row, shared

WIDTH, HEIGHT = 4000, 3000


def mosaic(photos: list[Path], random: np.random.Generator) -> Image.Image:
    """Cover 12 megapixels with photos at their own size."""
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    for top in range(0, HEIGHT, 400):
        for left in range(0, WIDTH, 500):
            picture.paste(Image.open(photos[random.integers(len(photos))]), (left, top))
    return picture


@row("accuracy-focus", "100 mosaics of 12 megapixels, half blurred by 3 pixels, 40 labels, 5 draws", long=True)
def focus(folder: Path) -> dict[str, Run]:
    sources = sorted(shared("data/oasis/photos").iterdir()) + sorted(shared("data/biq2021/photos").iterdir())
    random = np.random.default_rng(0)
    photos = folder / "photos"
    photos.mkdir()
    is_sharp = pd.Series(random.permutation(100) < 50, [f"{i:03}.jpg" for i in range(100)])
    for name, sharp in is_sharp.items():
        # With few sources each, the mosaics differ in their own sharpness too.
        picture = mosaic([sources[i] for i in random.choice(len(sources), 6)], random)
        if not sharp:
            picture = picture.filter(ImageFilter.GaussianBlur(3))
        picture.save(photos / name, quality=90)

    ratings, scores = folder / "ratings.csv", folder / "scores.csv"
    runs, areas = [], []
    for _ in range(5):
        labelled = is_sharp.sample(40, random_state=random)
        labelled.astype(int).to_csv(ratings, index_label="id", header=["rating"])
        runs.append(facefold("score", photos, "--ratings", ratings, "-o", scores, "--force"))
        others = is_sharp.drop(labelled.index)
        areas.append(roc_auc_score(others, pd.read_csv(scores, index_col="id").score[others.index]))
    runs[0].accuracy = f"AUC {np.mean(areas):.3f}, at least {min(areas):.3f}"
    return {"facefold": runs[0]}
