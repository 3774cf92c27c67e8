"""OpenCV's YuNet and SFace: faces.py enroll|identify MODELS PHOTOS FOLDER. Each thread takes whole photos."""

import json
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

SAME_PERSON = 0.363  # OpenCV's own threshold
local = threading.local()


def faces(models: Path, path: Path) -> list[np.ndarray]:
    if not hasattr(local, "detector"):
        local.detector = cv2.FaceDetectorYN.create(str(next(models.glob("*yunet*"))), "", (320, 320), 0.82)
        local.recogniser = cv2.FaceRecognizerSF.create(str(next(models.glob("*sface*"))), "")
    image = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_2 if path.stat().st_size > 200_000 else cv2.IMREAD_COLOR)
    local.detector.setInputSize(image.shape[1::-1])
    found = local.detector.detect(image)[1]
    return [local.recogniser.feature(local.recogniser.alignCrop(image, face))[0] for face in ([] if found is None else found)]


def main(action: str, models: Path, photos: Path, folder: Path) -> None:
    cv2.setNumThreads(1)
    paths = sorted(path for path in photos.rglob("*") if path.suffix in (".jpg", ".pgm"))
    with ThreadPoolExecutor(int(os.environ["OMP_NUM_THREADS"])) as pool:
        found = list(pool.map(lambda path: faces(models, path), paths))
    x = np.array([face / np.linalg.norm(face) for each in found for face in each])
    if action == "enroll":
        np.save(folder / "known.npy", x)
        return
    ids = [path.relative_to(photos).as_posix() for path, each in zip(paths, found, strict=True) for _ in each]
    np.savez(folder / "peer.npz", ids=ids, x=x)
    print(json.dumps({"named": int(((x @ np.load(folder / "known.npy").T).max(1) > SAME_PERSON).sum())}))


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
