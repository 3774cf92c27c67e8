"""Sets of photos whose perceptual hashes differ in at most so many bits: phash.py PHOTOS BITS OUTPUT."""

import sys
from multiprocessing import Pool
from pathlib import Path

import imagehash
import numpy as np
import pandas as pd
import pillow_heif
from PIL import Image
from scipy.sparse.csgraph import connected_components

pillow_heif.register_heif_opener()


def signs(path: Path) -> np.ndarray:
    return imagehash.phash(Image.open(path)).hash.ravel().astype(np.float32) * 2 - 1


if __name__ == "__main__":
    paths = sorted(Path(sys.argv[1]).iterdir())
    with Pool() as pool:
        hashes = np.array(pool.map(signs, paths))
    _, labels = connected_components(hashes @ hashes.T >= 64 - 2 * int(sys.argv[2]))
    sets = pd.DataFrame({"id": [path.name for path in paths], "set": labels})
    sets[sets.duplicated("set", keep=False)].to_csv(sys.argv[3], index=False)
