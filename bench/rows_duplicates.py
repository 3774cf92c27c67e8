"""Duplicates, and picking the best."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from harness import Run, facefold, peer, row, shared
from planted import judge, plant


@row("duplicates", "`duplicates` on 2,000 cached portraits, 300 of them planted copies")
def planted(folder: Path) -> dict[str, Run]:
    photos, output = folder / "photos", folder / "sets.csv"
    plant(photos, seed=1)
    ours = facefold("duplicates", photos, "-o", output, repeats=2)
    sets = pd.read_csv(output)
    ours.accuracy = f"{judge(photos, sets)}, {sets[sets.keep].id.str.contains('~blurred').sum()} blurred copies kept"
    sides = {"facefold": ours}
    for bits in (2, 4, 8):
        sides[f"imagehash pHash, {bits} bits"] = theirs = peer("phash.py", photos, bits, output)
        theirs.accuracy = judge(photos, pd.read_csv(output))
    return sides


@row("duplicates-orl", "`duplicates` on ORL's 40 people in one studio")
def orl(folder: Path) -> dict[str, Run]:
    run = facefold("duplicates", shared("data/orl"), "-o", folder / "sets.csv", repeats=2)
    sets = pd.read_csv(folder / "sets.csv")
    people = sets.id.str.split("/").str[0].groupby(sets["set"]).nunique()
    run.accuracy = f"{(people > 1).sum()} of {len(people)} sets mix two people"
    return {"facefold": run}


@row("duplicates-100k", "100,000 cached photos, 2,000 of them copies (`--encoder pixels`, 4,096 features)", long=True)
def large(folder: Path) -> dict[str, Run]:
    random, photos, scores = np.random.default_rng(0), folder / "photos", folder / "scores.csv"
    photos.mkdir()
    for k in range(98_000):
        picture = Image.fromarray(random.integers(0, 256, (8, 8, 3), np.uint8)).resize((160, 160))
        picture.save(photos / f"{k}.jpg")
        if k < 2000:
            picture.resize((100, 100)).save(photos / f"{k}~resized.jpg")
    names = [path.name for path in photos.iterdir()]
    pd.DataFrame({"id": names, "score": random.random(len(names))}).to_csv(scores, index=False)
    env, flags = {"FACEFOLD_CACHE": str(folder / "cache")}, ["--encoder", "pixels", "--scores", scores]
    sets = facefold("duplicates", photos, *flags, "-o", folder / "sets.csv", env=env, repeats=3)
    sets.accuracy = judge(photos, pd.read_csv(folder / "sets.csv"))
    best = facefold("select", photos, *flags, "--top", 1000, "--copy-to", folder / "best", env=env)
    shutil.rmtree(folder / "cache")
    return {"facefold duplicates": sets, "facefold select --top 1000 --copy-to": best}
