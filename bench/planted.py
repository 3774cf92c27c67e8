"""A folder of portraits with planted copies, and the judge of sets of duplicates."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image, ImageEnhance, ImageFilter

from harness import shared

Random = np.random.Generator


def cropped(photo: Image.Image, random: Random) -> Image.Image:
    left, top, right, bottom = random.uniform(0, 0.08, 4) * (2 * photo.size)
    return photo.crop((left, top, photo.width - right, photo.height - bottom))


def next_frame(photo: Image.Image, random: Random) -> Image.Image:
    shift = tuple(random.uniform(-0.025, 0.025, 2) * photo.size)
    moved = photo.rotate(random.uniform(-2, 2), Image.Resampling.BICUBIC, translate=shift)
    margin = 0.04 * np.array(photo.size)
    inside = moved.resize(photo.size, box=(*margin, *(photo.size - margin)))
    return ImageEnhance.Brightness(inside).enhance(random.uniform(0.9, 1.1))


KINDS: dict[str, Callable[[Image.Image, Random], Image.Image]] = {
    "copy": lambda photo, _: photo,
    "resized": lambda photo, random: photo.resize((random.uniform(0.3, 0.8) * np.array(photo.size)).astype(int).tolist()),
    "recompressed": lambda photo, _: photo,
    "cropped": cropped,
    "blurred": lambda photo, random: photo.filter(ImageFilter.GaussianBlur(random.uniform(1, 3))),
    "burst": next_frame,
}


def plant(folder: Path, seed: int, each: int = 50) -> None:
    """Fill a new folder with 1,700 photos and their copies. A copy of x.jpg is called x~KIND.jpg."""
    random = np.random.default_rng(seed)
    studio, wild = sorted(shared("data/scut-fbp5500/Images").iterdir()), sorted(shared("data/mebeauty/photos").iterdir())
    originals = [studio[i] for i in random.choice(len(studio), 1200, replace=False)] + wild
    folder.mkdir()
    for path in originals:
        shutil.copy(path, folder)
    for kind, at in zip(list(KINDS) * each, random.permutation(len(originals)), strict=False):
        copy = KINDS[kind](Image.open(originals[at]).convert("RGB"), random)
        quality = int(random.integers(15, 60)) if kind == "recompressed" else 92
        copy.save(folder / f"{originals[at].stem}~{kind}.jpg", quality=quality)
        if kind == "copy":
            shutil.copy(originals[at], folder / f"{originals[at].stem}~copy.jpg")


def judge(folder: Path, sets: pd.DataFrame) -> str:
    """The data sets hold a few duplicates of their own, which count as mixed here."""
    set_of = dict(zip(sets["id"], sets["set"], strict=True))
    copies = [path.name for path in folder.glob("*~*")]
    missed = sum(name not in set_of or set_of[name] != set_of.get(name.split("~")[0] + ".jpg") for name in copies)
    pictures = sets["id"].str.replace(r"~\w+", "", regex=True).groupby(sets["set"]).nunique()
    return f"{missed} of {len(copies)} copies missed, {(pictures > 1).sum()} of {len(pictures)} sets mixed"
