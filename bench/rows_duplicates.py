"""Duplicates, and picking the best."""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from harness import CACHE, Run, facefold, peer, row, shared
from planted import SYMMETRIC, Random, by_kind, judge, plant, portraits, scenes


def planted(folder: Path, originals: Callable[[Random], list[Path]]) -> dict[str, Run]:
    photos, output = folder / "photos", folder / "sets.csv"
    random = np.random.default_rng(1)
    copies = plant(photos, originals(random), random, each=40)
    facefold("cache", "clear", env=CACHE)
    facefold("embed", photos, "-o", folder / "features.npz", env=CACHE)
    first = facefold("duplicates", photos, "-o", output, env=CACHE)
    sets = pd.read_csv(output)
    kinds = by_kind(copies, sets)
    print(kinds.round(3), file=sys.stderr)
    worst, frames = kinds["kept"].drop([*SYMMETRIC, "burst"]).min(), kinds["kept"]["burst"]
    first.accuracy = f"{judge(copies, sets)}; original proposed: {worst:.0%} in the worst kind, {frames:.0%} in bursts"
    sides = {"facefold": first, "facefold, again": facefold("duplicates", photos, "-o", output, env=CACHE, repeats=2)}
    for bits in (2, 8):
        sides[f"imagehash pHash, {bits} bits"] = theirs = peer("phash.py", photos, bits, output)
        theirs.accuracy = judge(copies, pd.read_csv(output))
    for method in ("PHash", "DHash"):
        sides[f"imagededup {method}"] = theirs = peer("imagededup_hash.py", photos, method, output, torch=True)
        theirs.accuracy = judge(copies, pd.read_csv(output))
    return sides


@row("duplicates", "`duplicates` on 1,200 embedded portraits and 640 planted copies")
def planted_portraits(folder: Path) -> dict[str, Run]:
    return planted(folder, portraits)


@row("duplicates-scenes", "`duplicates` on 651 embedded scenes and 640 planted copies")
def planted_scenes(folder: Path) -> dict[str, Run]:
    return planted(folder, scenes)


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
    copies = pd.DataFrame([{"id": f"{k}~resized.jpg", "original": f"{k}.jpg"} for k in range(2000)])
    sets.accuracy = judge(copies, pd.read_csv(folder / "sets.csv"))
    best = facefold("select", photos, *flags, "--top", 1000, "--copy-to", folder / "best", env=env)
    shutil.rmtree(folder / "cache")
    return {"facefold duplicates": sets, "facefold select --top 1000 --copy-to": best}
