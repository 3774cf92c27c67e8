"""Folders of photos with planted copies, and the judge of sets of duplicates."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pillow_heif
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

from harness import shared

Random = np.random.Generator
Edit = Callable[[Image.Image, Random], Image.Image]


def one_of[T](random: Random, *choices: T) -> T:
    return choices[random.integers(len(choices))]


def scaled(photo: Image.Image, random: Random, zoom: float) -> Image.Image:
    size = (round(zoom * photo.width), round(zoom * photo.height))
    return photo.resize(size, one_of(random, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS))


def cropped(photo: Image.Image, random: Random) -> Image.Image:
    left, top, right, bottom = random.uniform(0, 0.08, 4) * (2 * photo.size)
    return photo.crop((left, top, photo.width - right, photo.height - bottom))


def next_frame(photo: Image.Image, random: Random) -> Image.Image:
    shift = tuple(random.uniform(-0.025, 0.025, 2) * photo.size)
    moved = photo.rotate(random.uniform(-2, 2), Image.Resampling.BICUBIC, translate=shift)
    margin = 0.04 * np.array(photo.size)
    inside = moved.resize(photo.size, box=(*margin, *(photo.size - margin)))
    return ImageEnhance.Brightness(inside).enhance(random.uniform(0.9, 1.1))


def letterboxed(photo: Image.Image, random: Random) -> Image.Image:
    stretch = random.uniform(1.3, 2.2)
    wide, tall = (round(stretch * photo.width), photo.height), (photo.width, round(stretch * photo.height))
    return ImageOps.pad(photo, one_of(random, wide, tall), color=one_of(random, "black", "black", "white"))


def framed(photo: Image.Image, random: Random) -> Image.Image:
    width = round(random.uniform(0.02, 0.1) * photo.width)
    return ImageOps.expand(photo, width, one_of(random, "white", "black", "burlywood"))


def sharpened(photo: Image.Image, random: Random) -> Image.Image:
    unsharp = ImageFilter.UnsharpMask(random.uniform(1, 2.5), int(random.integers(60, 180)), int(random.integers(4)))
    return photo.filter(one_of(random, unsharp, unsharp, ImageFilter.SHARPEN()))


def dithered(photo: Image.Image, random: Random) -> Image.Image:
    own = photo.quantize(palette=photo.quantize(one_of(random, 32, 64, 256)))
    return one_of(random, own, photo.convert("P"))


def watermarked(photo: Image.Image, random: Random) -> Image.Image:
    layer = Image.new("RGBA", photo.size)
    x, y, anchor = one_of(random, (0.97, 0.97, "rd"), (0.03, 0.03, "la"), (0.5, 0.93, "mm"), (0.5, 0.5, "mm"))
    ImageDraw.Draw(layer).text(
        (x * photo.width, y * photo.height),
        one_of(random, "(c) 2026 The Studio", "PROOF - do not copy", "example.org/photos"),
        fill=(255, 255, 255, one_of(random, 140, 255)),
        font=ImageFont.load_default(random.uniform(0.03, 0.08) * photo.width),
        anchor=anchor,
        stroke_width=one_of(random, 0, 1),
        stroke_fill="black",
    )
    return Image.alpha_composite(photo.convert("RGBA"), layer).convert("RGB")


def unchanged(photo: Image.Image, _: Random) -> Image.Image:
    return photo


KINDS: dict[str, Edit] = {
    "exact": unchanged,
    "resized": lambda photo, random: scaled(photo, random, random.uniform(0.3, 0.8)),
    "recompressed": unchanged,
    "cropped": cropped,
    "blurred": lambda photo, random: photo.filter(ImageFilter.GaussianBlur(random.uniform(1, 3))),
    "burst": next_frame,
    "grey": lambda photo, _: photo.convert("L"),
    "letterboxed": letterboxed,
    "mirrored": lambda photo, _: ImageOps.mirror(photo),
    "turned": lambda photo, random: photo.rotate(one_of(random, 90, 180, 270), expand=True),
    "enlarged": lambda photo, random: scaled(photo, random, random.uniform(1.25, 3)),
    "sharpened": sharpened,
    "dithered": dithered,
    "framed": framed,
    "watermarked": watermarked,
    "converted": unchanged,
}

# Nothing in the pixels tells which of two such photos came first.
SYMMETRIC = ["exact", "mirrored", "turned"]


def encoded(copy: Image.Image, kind: str, random: Random) -> tuple[bytes, str]:
    """Return a copy's file, and its extension."""
    extension, quality = "jpg", one_of(random, 85, 92, 95)
    if kind == "recompressed":
        quality = int(random.integers(15, 60))
    elif kind == "converted":
        extension = one_of(random, "png", "webp", "heic", "tif")
    elif kind == "dithered":
        extension = one_of(random, "png", "gif", "jpg")
    if extension == "jpg" and copy.mode == "P":
        copy = copy.convert("RGB")
    file = io.BytesIO()
    if extension in ("jpg", "webp", "heic"):
        copy.save(file, Image.registered_extensions()[f".{extension}"], quality=quality)
    else:
        copy.save(file, Image.registered_extensions()[f".{extension}"])
    return file.getvalue(), extension


def portraits(random: Random) -> list[Path]:
    studio = sorted(shared("data/scut-fbp5500/Images").iterdir())
    return [studio[i] for i in random.choice(len(studio), 700, replace=False)] + sorted(shared("data/mebeauty/photos").iterdir())


def scenes(_: Random) -> list[Path]:
    return sorted(shared("data/oasis/photos").iterdir()) + sorted(shared("data/biq2021/photos").iterdir())


def plant(folder: Path, originals: list[Path], random: Random, each: int) -> pd.DataFrame:
    """Fill a new folder with photos, and copies of some. Return each copy's id, kind and original.

    The names are random, so that they do not tell which is the original.
    """
    pillow_heif.register_heif_opener()
    folder.mkdir()
    stems = iter(f"{number:05}" for number in random.permutation(2 * len(originals)))
    names = [f"{next(stems)}.jpg" for _ in originals]
    for path, name in zip(originals, names, strict=True):
        shutil.copy(path, folder / name)
    copies = []
    for kind, at in zip(list(KINDS) * each, random.permutation(len(originals)), strict=False):
        content, extension = originals[at].read_bytes(), "jpg"
        if kind != "exact":
            content, extension = encoded(KINDS[kind](Image.open(originals[at]).convert("RGB"), random), kind, random)
        name = f"{next(stems)}.{extension}"
        (folder / name).write_bytes(content)
        copies.append({"id": name, "kind": kind, "original": names[at]})
    return pd.DataFrame(copies)


def by_kind(copies: pd.DataFrame, sets: pd.DataFrame) -> pd.DataFrame:
    """For each kind, the shares that are found, that are proven copies, and whose original is the one proposed."""
    rows = sets.set_index("id")
    found = copies["id"].map(rows["set"]) == copies["original"].map(rows["set"])
    copy_goes, original_goes = (copies[column].map(rows["keep"]).eq(False) for column in ("id", "original"))
    kept = (copy_goes | copies["original"].map(rows["best"]).eq(True)) & ~original_goes
    judged = copies.assign(found=found, proven=copy_goes | original_goes, kept=kept.astype(float).where(found))
    return judged.groupby("kind")[["found", "proven", "kept"]].mean()


def judge(copies: pd.DataFrame, sets: pd.DataFrame) -> str:
    """Count the copies that are missed, and the pictures that are lost to a user who deletes all spare rows.

    A tool without a column keep leaves the first of each set. The data sets hold a few duplicates of their own, which
    count as lost here.
    """
    set_of = sets.set_index("id")["set"]
    missed = (copies["id"].map(set_of) != copies["original"].map(set_of)).sum()
    pictures = sets["id"].replace(dict(zip(copies["id"], copies["original"], strict=True)))
    kept = sets["keep"] if "keep" in sets else ~sets.duplicated("set")
    return f"{missed} of {len(copies)} copies missed, {len(set(pictures) - set(pictures[kept]))} pictures lost"
