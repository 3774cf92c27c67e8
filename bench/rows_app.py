"""The app's first look at a folder."""

import sys
from pathlib import Path

from harness import BENCH, CACHE, ROOT, Run, facefold, row, run, shared
from rows_encoder import with_grain


def camera_photos(photos: Path, count: int) -> None:
    """Everyday scenes of 12 megapixels. Of every three, one gets a large face and one a small one."""
    photos.mkdir()
    scenes = sorted(shared("data/biq2021").glob("*/*.jpg"))
    portraits = sorted(shared("data/mebeauty/photos").iterdir())
    for i in range(count):
        scene = with_grain(scenes[i], (4032, 3024))
        if side := (0, 1000, 250)[i % 3]:
            scene.paste(with_grain(portraits[i], (side, side)), (2200, 900))
        scene.save(photos / f"{i:02}.jpg", quality=92)


@row("open-first", "a first `open` of 48 JPEGs of 12 megapixels, until all is computed")
def first_open(folder: Path) -> dict[str, Run]:
    camera_photos(photos := folder / "photos", 48)
    env = CACHE | {"FACEFOLD_MODELS": str(shared("models"))}
    facefold("embed", photos / "00.jpg", "-o", folder / "one.npz", env=env)  # which gets the weights
    facefold("cache", "clear", env=CACHE)
    ours = run(sys.executable, BENCH / "first_open.py", ROOT / "bin" / "facefold", photos, env=env)
    screen, features = ours.values["first screen"], ours.values["features"]
    ours.accuracy = f"first screen at {screen:.1f} s, all features at {features:.1f} s"
    return {"facefold": ours}
