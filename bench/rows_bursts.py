"""Bursts made from the Yale faces, in which one frame blinks."""

from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import ExifTags, Image

from harness import CACHE, Run, facefold, row, shared
from planted import Random, next_frame

OPEN = ["normal", "happy", "sad", "surprised"]
# The constants for eyes, layouts and faces were chosen on the others.
HELD_OUT = [5, 6, 7]


def shoot(folder: Path, random: Random, sittings: int) -> pd.DataFrame:
    """Fill a new folder with a burst of each person in each sitting, and return each frame's facts.

    Sittings are hours apart. Within one, the people follow each other at once. Closed eyes have the highest scores.
    """
    folder.mkdir()
    frames: list[dict[str, object]] = []
    for sitting in range(sittings):
        for turn, person in enumerate(random.permutation(7) + 1):
            start = datetime(2024, 6, 1, 9) + timedelta(hours=5 * sitting, seconds=5 * turn)
            looks = [*random.choice(OPEN, random.integers(1, 4), replace=False), "sleepy"]
            if random.random() < 0.5:
                looks.append("wink")
            for place, look in enumerate(random.permutation(looks)):
                taken = start + timedelta(seconds=2 * place / len(looks))
                exif = Image.Exif()
                exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
                name = f"{len(frames):03}.jpg"
                source = Image.open(shared(f"data/yale/{person:02}-{look}.jpg"))
                next_frame(source, random).save(folder / name, quality=92, exif=exif)
                score = random.random() + (look not in OPEN)
                frames.append({"id": name, "person": person, "sitting": sitting, "look": look, "score": score})
    return pd.DataFrame(frames)


def judge(frames: pd.DataFrame, sets: pd.DataFrame) -> str:
    """Count the bursts that are exactly one set, and those of them whose best frame has open eyes."""
    frames = frames.merge(sets, on="id", how="left")
    whole = right = total = 0
    for _, burst in frames.groupby(["person", "sitting"]):
        total += 1
        members = sets["id"][sets["set"] == burst["set"].iloc[0]]
        if set(members) == set(burst["id"]):
            whole += 1
            right += burst["look"][burst["best"].eq(True)].iloc[0] in OPEN
    return f"{whole} of {total} whole and of one person, {right} with open eyes in the best too"


@row("bursts", "`duplicates` on 56 bursts of 7 people in one studio")
def yale(folder: Path) -> dict[str, Run]:
    photos, scores, output = folder / "photos", folder / "scores.csv", folder / "sets.csv"
    frames = shoot(photos, np.random.default_rng(1), sittings=8)
    frames[["id", "score"]].to_csv(scores, index=False)
    facefold("cache", "clear", env=CACHE)
    facefold("embed", photos, "-o", folder / "features.npz", env=CACHE)
    run = facefold("duplicates", photos, "--scores", scores, "-o", output, env=CACHE)
    sets = pd.read_csv(output)
    run.accuracy = f"{judge(frames, sets)}; held out: {judge(frames[frames['person'].isin(HELD_OUT)], sets)}"
    return {"facefold": run}
