"""Photos to features. facefold is timed as a whole process, and its peers only once they have loaded."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from harness import CACHE, ROOT, TOOLS, Run, facefold, peer, row, shared

BASE, LARGE = "siglip2", "siglip2-large"
VIEWS = ["pooled", "block10", "block11", "block12"]
COUNT = 96
ENGINES = {
    "OpenVINO": "openvino-float32",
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


def ours(photos: Path, precision: str = "auto", encoder: str = BASE) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "views.npz"
        flags = ["--encoder", encoder, "--precision", precision, "-o", output]
        facefold("embed", min(photos.iterdir()), *flags, env=CACHE)  # gets the weights
        facefold("cache", "clear", env=CACHE)
        run = facefold("embed", photos, *flags, env=CACHE)
        saved = np.load(output)
        run.values["views"] = np.hstack([saved[view] for view in saved if view.startswith(("pooled", "block"))])
    return run


def onnx_files(encoder: str = BASE) -> Path:
    """Export the tower once, which also puts it in the hub's cache."""
    folder = TOOLS / f"{encoder}-onnx"
    if not (folder / "int8.onnx").exists():
        folder.mkdir(parents=True, exist_ok=True)
        peer("encoder.py", encoder, "export", folder, torch=True)
    return folder


def theirs(photos: Path, engine: str, encoder: str = BASE) -> Run:
    output = photos.with_name("peer.npy")
    run = peer("encoder.py", encoder, "embed", engine, onnx_files(encoder), photos, output, torch=True, env=OFFLINE)
    run.values["views"] = np.load(output)
    return run


def peers(photos: Path) -> dict[str, Run]:
    return {name: theirs(photos, engine) for name, engine in ENGINES.items()}


def fastest_peers(photos: Path, encoder: str = BASE) -> dict[str, Run]:
    """The two that lead in `embed` with a cosine of .99 or more. The last is exact."""
    return {name: theirs(photos, ENGINES[name], encoder) for name in ("OpenVINO", "ONNX Runtime float32")}


def with_cosines(sides: dict[str, Run], reference: np.ndarray, columns: int = 768) -> dict[str, Run]:
    for run in sides.values():
        got, want = run.values["views"][:, :columns], reference[:, :columns]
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
    sides = {"facefold": ours(portraits.photos)} | peers(portraits.photos)
    for precision in ("fast", "high", "exact"):
        sides[f"facefold {precision}"] = ours(portraits.photos, precision)
    return with_cosines(sides, portraits.views)


@row("siglip2-large", "32 portraits to features with `--encoder siglip2-large`", long=True)
def larger_encoder(folder: Path) -> dict[str, Run]:
    photos = Portraits(folder, 32).photos
    sides = {"facefold": ours(photos, encoder=LARGE)} | fastest_peers(photos, LARGE)
    sides["facefold fast"] = ours(photos, "fast", LARGE)
    return with_cosines(sides, sides["ONNX Runtime float32"].values["views"], 1024)


@row("siglip2-large-exact", "its views in float32, and a built-in word, against transformers", long=True)
def larger_encoder_exactly(folder: Path) -> dict[str, Run]:
    photos = Portraits(folder, 4).photos
    sides = {"facefold": ours(photos, "exact", LARGE), "transformers": theirs(photos, ENGINES["transformers"], LARGE)}
    got, want = (run.values["views"] for run in sides.values())
    peer("encoder.py", LARGE, "word", "smiling", folder / "word.npy", torch=True)
    word = np.fromfile(ROOT / "encoder" / "words-siglip2-large.f16", "<f2", 1024)
    views_off = np.linalg.norm(got - want) / np.linalg.norm(want)
    word_off = abs(word - np.load(folder / "word.npy")).max()
    sides["facefold"].accuracy = f"the views differ by {views_off:.0e} of their length, and the word by {word_off:.0e}"
    return sides


@row("embed-large", "48 JPEGs of 24 megapixels to features")
def embed_large(folder: Path) -> dict[str, Run]:
    photos = Portraits(folder, 48).photos
    for path in photos.iterdir():
        with_grain(path, (6000, 4000)).save(path, quality=92)
    sides = {"facefold": ours(photos)} | fastest_peers(photos)
    return with_cosines(sides, sides["ONNX Runtime float32"].values["views"])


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
        "facefold high": ours(portraits.photos, "high"),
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
    script = peer("encoder.py", BASE, "predict", photo, weights, torch=True, env=OFFLINE, repeats=3)
    return {"facefold": min(runs, key=lambda run: run.seconds), "transformers": script}
