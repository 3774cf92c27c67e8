"""One picture in several formats: how far its score lies from that of its JPEG, in standard deviations of the scores."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pillow_heif
from PIL import Image

from harness import CACHE, Run, facefold, row, shared

RATED, TESTED, ENLARGED = 100, 24, 12
SETS = ["scut-fbp5500", "mebeauty", "oasis", "biq2021"]
LARGE = (2560, 2048)  # just large enough for a thumbnail to stand in
QUICK = {"preset": "veryfast"}
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])
BT2100_PQ = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9, "full_range_flag": 1}

Writer = Callable[[Image.Image, Path], None]


def jpeg(picture: Image.Image, path: Path) -> None:
    picture.save(path.with_suffix(".jpg"), quality=95)


def png(picture: Image.Image, path: Path) -> None:
    picture.save(path.with_suffix(".png"))


def heic(quality: int, **options: object) -> Writer:
    def write(picture: Image.Image, path: Path) -> None:
        pillow_heif.from_pillow(picture).save(path.with_suffix(".heic"), quality=quality, enc_params=QUICK, **options)

    return write


def jpeg_as_small_as_heic(quality: int) -> Writer:
    """Tell the cost of so small a file from that of its format."""

    def write(picture: Image.Image, path: Path) -> None:
        rival = io.BytesIO()
        pillow_heif.from_pillow(picture).save(rival, quality=quality, enc_params=QUICK)
        file = path.with_suffix(".jpg")
        for own_quality in range(95, 0, -1):
            picture.save(file, quality=own_quality, optimize=True)
            if file.stat().st_size <= rival.tell():
                break

    return write


def pq(picture: Image.Image, path: Path) -> None:
    """Write 10-bit HEIC, with white at 203 nits."""
    signal = np.array(picture) / 255
    light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4) @ TO_BT2020.T
    power = (light * 203 / 10000) ** 0.1593017578125
    coded = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
    deep = pillow_heif.from_bytes("RGB;16", picture.size, (coded * 65535).round().astype("<u2").tobytes())
    deep.save(path.with_suffix(".heic"), quality=80, enc_params=QUICK, thumbnails=[320], **BT2100_PQ)


def rated_photos(name: str) -> tuple[Path, pd.Series]:
    """Return a set's folder, and its first trait by the photos' names, shuffled."""
    data = shared(f"data/{name}")
    if name == "scut-fbp5500":
        photos, table = data / "Images", pd.read_csv(data / "All_labels.txt", sep=" ", header=None, index_col=0)
    else:
        photos, table = data / "photos", pd.read_csv(data / "ratings.csv", index_col=0)
    return photos, table.iloc[:, 0].sample(frac=1, random_state=1)


def fit(folder: Path, photos: Path, ratings: pd.Series) -> Path:
    """Return a model of the rated photos, as they were published."""
    rated, model = folder / "rated", folder / "model.facefold"
    rated.mkdir(parents=True, exist_ok=True)
    for name in ratings.index:
        shutil.copy(photos / name, rated)
    ratings.rename("rating").rename_axis("id").to_csv(folder / "ratings.csv")
    facefold("score", rated, "--ratings", folder / "ratings.csv", "--save", model, "--force", env=CACHE)
    return model


def scores(model: Path, folder: Path, pictures: list[Image.Image], write: Writer) -> Run:
    if not folder.exists():
        folder.mkdir()
        for i, picture in enumerate(pictures):
            write(picture, folder / f"{i:03}")
    table = folder.with_suffix(".csv")
    run = facefold("predict", model, folder, "-o", table, "--force", env=CACHE)
    run.values["scores"] = pd.read_csv(table).sort_values("id")["score"].to_numpy()
    return run


def shifts(folder: Path, writers: dict[str, Writer], count: int, size: tuple[int, int] | None = None) -> dict[str, Run]:
    """The first writer is the reference. The deviation is that of the scores of the published photos."""
    sides = {label: Run(0, 0, {}) for label in writers}
    for name in SETS:
        photos, ratings = rated_photos(name)
        model = fit(folder / name, photos, ratings.iloc[:RATED])
        pictures = [Image.open(photos / photo).convert("RGB") for photo in ratings.index[RATED : RATED + TESTED]]
        deviation = scores(model, folder / name / "JPEG", pictures, jpeg).values["scores"].std(ddof=1)
        pictures = [picture.resize(size or picture.size) for picture in pictures[:count]]
        runs = {label: scores(model, folder / name / label, pictures, write) for label, write in writers.items()}
        reference = next(iter(runs.values()))
        for label, run in runs.items():
            side, shift = sides[label], (run.values["scores"] - reference.values["scores"]) / deviation
            side.seconds += run.seconds
            side.peak_bytes = max(side.peak_bytes, run.peak_bytes)
            if run is not reference:
                side.accuracy += f"{name} {shift.mean():+.3f} ± {shift.std(ddof=1) / count**0.5:.3f}; "
    return sides


@row("formats", f"{TESTED} photos of each of four sets in other formats, mean shift of the score in SD", long=True)
def formats(folder: Path) -> dict[str, Run]:
    writers = {
        "JPEG": jpeg,
        "PNG": png,
        "HEIC of quality 80": heic(80, thumbnails=[320]),
        "HEIC of quality 50": heic(50, thumbnails=[320]),
        "JPEG of that size": jpeg_as_small_as_heic(50),
        "PQ": pq,
    }
    return shifts(folder, writers, TESTED)


@row("formats-large", f"the same for {ENLARGED} of each, enlarged until the thumbnail stands in", long=True)
def large_formats(folder: Path) -> dict[str, Run]:
    writers = {
        "large JPEG": jpeg,
        "large HEIC of quality 75": heic(75, tile_size=512, thumbnails=[416]),
        "large HEIC of quality 50": heic(50, tile_size=512, thumbnails=[320]),
    }
    return shifts(folder, writers, ENLARGED, LARGE)
