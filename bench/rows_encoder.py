"""Photos to features. facefold is timed as a whole process, and its peers only once they have loaded."""

import functools
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from harness import CACHE, ROOT, TOOLS, Run, facefold, peer, row, shared

VIEWS = ["pooled", "block10", "block11", "block12"]
COUNT = 192
ENGINES = {
    "OpenVINO": "openvino-float32",
    "transformers bfloat16": "torch-bfloat16",
    "transformers": "torch-float32",
    "ONNX Runtime float32": "onnx-float32",
    "ONNX Runtime int8": "onnx-int8",
}
OFFLINE = {"HF_HUB_OFFLINE": "1"}


class Portraits:
    """The first photos of SCUT-FBP5500 in a folder of their own, with their ratings and float32 views."""

    def __init__(self, folder: Path, count: int) -> None:
        source = shared("data/scut-fbp5500")
        labels = [line.split() for line in (source / "All_labels.txt").read_text().splitlines()[:count]]
        self.photos = folder / "photos"
        self.photos.mkdir()
        for i, (name, _) in enumerate(labels):
            shutil.copy(source / "Images" / name, self.photos / f"{i:04}.jpg")
        self.ratings = np.array([float(rating) for _, rating in labels])
        self.views = np.hstack([np.load(source / "siglip2" / f"{view}.npy")[:count] for view in VIEWS]).astype(float)


def ours(photos: Path, precision: str = "auto") -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "views.npz"
        facefold("embed", min(photos.iterdir()), "--precision", precision, "-o", output, env=CACHE)  # gets the weights
        facefold("cache", "clear", env=CACHE)
        run = facefold("embed", photos, "--precision", precision, "-o", output, env=CACHE)
        run.values["views"] = np.hstack([np.load(output)[view] for view in VIEWS])
    return run


def onnx_files() -> Path:
    """Export the tower once, which also puts it in the hub's cache."""
    folder = TOOLS / "siglip2-onnx"
    if not (folder / "int8.onnx").exists():
        folder.mkdir(parents=True, exist_ok=True)
        peer("encoder.py", "export", folder, torch=True)
    return folder


def theirs(photos: Path, engine: str) -> Run:
    output = photos.with_name("peer.npy")
    run = peer("encoder.py", "embed", engine, onnx_files(), photos, output, torch=True, env=OFFLINE)
    run.values["views"] = np.load(output)
    return run


def peers(photos: Path) -> dict[str, Run]:
    return {name: theirs(photos, engine) for name, engine in ENGINES.items()}


@functools.cache
def peers_on_portraits() -> dict[str, Run]:
    """Two rows compare with these runs."""
    with tempfile.TemporaryDirectory() as folder:
        return peers(Portraits(Path(folder), COUNT).photos)


def with_cosines(sides: dict[str, Run], reference: np.ndarray) -> dict[str, Run]:
    for run in sides.values():
        got, want = run.values["views"][:, :768], reference[:, :768]
        cosines = (got * want).sum(1) / np.linalg.norm(got, axis=1) / np.linalg.norm(want, axis=1)
        run.accuracy = f"{len(got) / run.seconds:.1f} photos/s, pooled cosine {cosines.mean():.4f}"
    return sides


def with_grain(path: Path, size: tuple[int, int]) -> Image.Image:
    """Enlarge a photo, with the noise that makes a camera's files large."""
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, size[::-1], np.uint8)).convert("RGB")
    return Image.blend(Image.open(path).resize(size), grain, 0.06)


def mean_pc(views: np.ndarray, ratings: np.ndarray) -> float:
    """Kernel ridge from 100 ratings, over 200 draws that are the same for every side."""
    x = (views - views.mean(0)) / views.std(0) / np.sqrt(views.shape[1])
    gram = x @ x.T
    kernel = np.exp((2 * gram - gram.diagonal() - gram.diagonal()[:, None]) / 8)
    random, correlations = np.random.default_rng(0), []
    for _ in range(200):
        rated, rest = np.split(random.permutation(len(x)), [100])
        weights = np.linalg.solve(kernel[np.ix_(rated, rated)] + 0.03 * np.eye(100), ratings[rated] - ratings[rated].mean())
        correlations.append(np.corrcoef(kernel[np.ix_(rest, rated)] @ weights, ratings[rest])[0, 1])
    return float(np.mean(correlations))


@row("embed", f"{COUNT} portraits to features")
def embed(folder: Path) -> dict[str, Run]:
    portraits = Portraits(folder, COUNT)
    sides = {"facefold": ours(portraits.photos)} | peers_on_portraits()
    return with_cosines(sides | {"facefold exact": ours(portraits.photos, "exact")}, portraits.views)


@row("embed-fast", "the same at `--precision fast`")
def embed_fast(folder: Path) -> dict[str, Run]:
    portraits = Portraits(folder, COUNT)
    return with_cosines({"facefold": ours(portraits.photos, "fast")} | peers_on_portraits(), portraits.views)


@row("siglip2-large", "48 portraits to features with `--encoder siglip2-large`", long=True)
def larger_encoder(folder: Path) -> dict[str, Run]:
    """Also checks each view, and the first of the built-in words, against transformers in float32."""
    photos, sides = Portraits(folder, 48).photos, {}
    theirs = peer("large.py", photos, folder / "peer.npz", "smiling", torch=True)
    reference = np.load(folder / "peer.npz")

    def judged(run: Run, views: np.ndarray) -> Run:
        got, want = views[:8], reference["exact"]
        cosines = (got * want).sum(2) / np.linalg.norm(got, axis=2) / np.linalg.norm(want, axis=2)
        run.accuracy = f"{len(views) / run.seconds:.1f} photos/s, the worst view's cosine {cosines.mean(0).min():.4f}"
        return run

    for precision in ("auto", "exact"):
        flags = ["--encoder", "siglip2-large", "--precision", precision, "-o", folder / "ours.npz"]
        facefold("embed", min(photos.iterdir()), *flags, env=CACHE)
        facefold("cache", "clear", env=CACHE)
        run, saved = facefold("embed", photos, *flags, env=CACHE), np.load(folder / "ours.npz")
        sides[f"facefold {precision}"] = judged(run, np.stack([saved[k] for k in saved if saved[k].ndim == 2], 1))
    word = np.fromfile(ROOT / "encoder" / "words-siglip2-large.f16", "<f2", 1024)
    sides["facefold exact"].accuracy += f"; a word differs by {abs(word - reference['word']).max():.0e}"
    return sides | {"transformers bfloat16": judged(theirs, reference["rounded"])}


@row("embed-large", "48 JPEGs of 24 megapixels to features")
def embed_large(folder: Path) -> dict[str, Run]:
    photos = Portraits(folder, 48).photos
    for path in photos.iterdir():
        with_grain(path, (6000, 4000)).save(path, quality=92)
    sides = {"facefold": ours(photos)} | peers(photos)
    return with_cosines(sides, sides["transformers"].values["views"])


@row("embed-heic", "48 HEIC files of 12 megapixels, in tiles and with a thumbnail, to features")
def embed_heic(folder: Path) -> dict[str, Run]:
    photos, made = folder / "heic", TOOLS / "bench-heic"
    if not made.exists():  # encoding takes minutes
        pillow_heif.register_heif_opener()
        photos.mkdir()
        for path in Portraits(folder, 6).photos.iterdir():
            large = with_grain(path, (4032, 3024))
            large.save(photos / f"{path.stem}.heic", quality=50, tile_size=512, thumbnails=[416], enc_params={"preset": "ultrafast"})
        shutil.move(photos, made)
    photos.mkdir()
    for i, path in enumerate(sorted(made.iterdir()) * 8):  # a trailing box keeps the copies apart in the cache
        (photos / f"{i:04}.heic").write_bytes(path.read_bytes() + b"\0\0\0\x09free" + bytes([i]))
    sides = {"facefold": ours(photos), "libheif and OpenVINO": theirs(photos, ENGINES["OpenVINO"])}
    return with_cosines(sides, sides["libheif and OpenVINO"].values["views"])


@row("embed-accuracy", "1,000 portraits to features", long=True)
def embed_accuracy(folder: Path) -> dict[str, Run]:
    portraits = Portraits(folder, 1000)
    sides = {
        "facefold": ours(portraits.photos),
        "facefold fast": ours(portraits.photos, "fast"),
        "ONNX Runtime int8": theirs(portraits.photos, "onnx-int8"),
    }
    exact = mean_pc(portraits.views, portraits.ratings)
    for run in sides.values():
        run.accuracy = f"PC {mean_pc(run.values['views'], portraits.ratings) - exact:+.4f} from float32's {exact:.4f}"
    return sides


@row("predict-photo", "`predict` on one new photo, whole process")
def predict_photo(folder: Path) -> dict[str, Run]:
    portraits = Portraits(folder, 12)
    ratings, model, weights = folder / "ratings.csv", folder / "taste.facefold", folder / "weights.npy"
    ratings.write_text("id,rating\n" + "".join(f"{i:04}.jpg,{y}\n" for i, y in enumerate(portraits.ratings)))
    facefold("score", portraits.photos, "--ratings", ratings, "--save", model, env=CACHE)
    np.save(weights, np.linalg.lstsq(portraits.views, portraits.ratings)[0])
    onnx_files()
    photo, runs = min(portraits.photos.iterdir()), []
    for _ in range(3):
        facefold("cache", "clear", env=CACHE)
        runs.append(facefold("predict", model, photo, env=CACHE))
    script = peer("encoder.py", "predict", photo, weights, torch=True, env=OFFLINE, repeats=3)
    return {"facefold": min(runs, key=lambda run: run.seconds), "transformers": script}
