"""What a curator asks of shards: leaks between two sets, and a rerun."""

import io
import tarfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from harness import Run, facefold, peer, row
from inputs import embeddings

LEAKS = 1000


def accuracy(rows: np.ndarray, others: np.ndarray) -> str:
    """Each of the first rows is a copy of the other set's row of the same number."""
    right = np.sum((rows == others) & (rows < LEAKS))
    return f"precision {right / max(len(rows), 1):.3f}, recall {right / LEAKS:.3f}"


@row("leaks", "`duplicates --against`, 10,000 against 100,000×768 with 1,000 noisy copies; reading included")
def leaks(folder: Path) -> dict[str, Run]:
    random, x = np.random.default_rng(1), embeddings(110_000, 768)
    test, train = x[:10_000], x[10_000:]
    # Each copy moves up to a fifth of the way to a random item, and gets noise of its own.
    towards = random.uniform(0, 0.2, (LEAKS, 1)) * (test[:LEAKS] - train[:LEAKS])
    test[:LEAKS] = train[:LEAKS] + towards + random.normal(0, 0.02, towards.shape)
    np.save(first := folder / "test.npy", test)
    np.save(second := folder / "train.npy", train)
    ours = facefold("duplicates", first, "--against", second, "-o", folder / "leaks.csv")
    pairs = pd.read_csv(folder / "leaks.csv")
    ours.accuracy = accuracy(pairs["id"].to_numpy(), pairs["other"].to_numpy())
    sides = {"facefold": ours}
    for name, method in (("flat", "Flat"), ("IVF", "IVF256,Flat")):
        sides[f"faiss {name}"] = theirs = peer("leaks.py", first, second, method, folder / "nearest.npz")
        found = np.load(folder / "nearest.npz")
        closest = np.argsort(found["distances"])[:LEAKS]  # faiss has no threshold, so it is told how many there are
        theirs.accuracy = accuracy(closest, found["nearest"][closest])
    return sides


@row("shards", "`select` by a label on 100,000 catalogued photos in 10 tar files (`--encoder pixels`)", long=True)
def shards(folder: Path) -> dict[str, Run]:
    random, data = np.random.default_rng(0), folder / "data"
    data.mkdir()
    for number in range(10):
        with tarfile.open(data / f"{number}.tar", "w") as shard:
            for key in range(10_000):
                photo = io.BytesIO()
                Image.fromarray(random.integers(0, 256, (16, 16, 3), np.uint8)).save(photo, "JPEG")
                for extension, content in (("jpg", photo.getvalue()), ("cls", b"%d" % (key % 10))):
                    header = tarfile.TarInfo(f"{key}.{extension}")
                    header.size = len(content)
                    shard.addfile(header, io.BytesIO(content))
    time.sleep(3)  # the catalogue trusts no file that has just changed
    query = ["select", data, "--where", "cls=3", "--show", "shard", "--keep-duplicates", "-o", folder / "keep.csv"]
    env = {"FACEFOLD_CACHE": str(folder / "cache")}
    sides = {"facefold, first run": facefold(*query, "--encoder", "pixels", env=env)}
    return {"facefold": facefold(*query, "--encoder", "pixels", env=env, repeats=3)} | sides
