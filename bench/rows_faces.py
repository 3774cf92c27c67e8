"""Faces to names, and users' ONNX files."""

import itertools
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from harness import CACHE, Run, facefold, peer, row, shared
from rows_encoder import with_grain


def naming(folder: Path, photos: Path) -> dict[str, Run]:
    """Both sides are whole processes, and match the faces with one photo of each of ORL's people."""
    models, known, output = shared("models"), folder / "known", folder / "who.csv"
    for person in shared("data/orl").glob("s*"):
        (known / person.name).mkdir(parents=True)
        shutil.copy(person / "1.pgm", known / person.name)
    env = CACHE | {"FACEFOLD_MODELS": str(models)}
    facefold("enroll", folder / "gallery", known, env=env)
    facefold("cache", "clear", env=CACHE)
    ours = facefold("identify", folder / "gallery", photos, "-o", output, env=env)
    facefold("embed", photos, "--encoder", "sface", "-o", folder / "ours.npz", env=env)
    table, features = pd.read_csv(output), np.load(folder / "ours.npz")
    ours.accuracy = f"{table.confidence.count()} faces, {table.person.count()} named"
    peer("faces.py", "enroll", models, known, folder)
    theirs = peer("faces.py", "identify", models, photos, folder)
    mine, other = dict(zip(features["ids"], features["sface"], strict=True)), np.load(folder / "peer.npz")
    cosines = [mine[i] @ x / np.linalg.norm(mine[i]) for i, x in zip(other["ids"], other["x"], strict=True) if i in mine]
    theirs.accuracy = f"{len(other['x'])} faces, {theirs.values['named']} named, cosine with ours {np.mean(cosines):.3f}"
    return {"facefold": ours, "OpenCV": theirs}


@row("faces-orl", "ORL's 400 photos to names")
def orl(folder: Path) -> dict[str, Run]:
    return naming(folder, shared("data/orl"))


@row("faces-wild", "MEBeauty's 500 photos to names")
def wild(folder: Path) -> dict[str, Run]:
    return naming(folder, shared("data/mebeauty/photos"))


@row("faces-large", "24 JPEGs of 12 megapixels to names")
def large(folder: Path) -> dict[str, Run]:
    (photos := folder / "photos").mkdir()
    for path in sorted(shared("data/mebeauty/photos").iterdir())[:24]:
        scene = with_grain(path, (40, 30)).resize((4032, 3024))
        scene.paste(with_grain(path, (500, 500)), (2200, 900))
        scene.save(photos / path.name, quality=92)
    return naming(folder, photos)


@row("people", "`people` on the features of 100,000 faces")
def people(folder: Path) -> dict[str, Run]:
    from sklearn.metrics import adjusted_rand_score

    random = np.random.default_rng(0)
    truth = random.choice(8000, 100_000, p=random.dirichlet(np.ones(8000)))
    x = 1.1 * random.standard_normal((8000, 128), np.float32)[truth] + random.standard_normal((len(truth), 128), np.float32)
    np.save(folder / "sface.npy", x)
    run = facefold("people", folder / "sface.npy", "-o", folder / "people.csv")
    table = pd.read_csv(folder / "people.csv", dtype=str)
    run.accuracy = f"adjusted Rand index {adjusted_rand_score(truth, table.person.fillna(table.id)):.3f}"
    return {"facefold": run}


@row("strangers", "FG-NET's strangers that galleries of each size name", long=True)
def strangers(folder: Path) -> dict[str, Run]:
    """The held-out people are every second one, from the second."""
    features = np.load(shared("data/fgnet-sface.npz"))
    _, person = np.unique([name.split("/")[0] for name in features["ids"]], return_inverse=True)
    sides = {}
    for part, kept in {"all": person >= 0, "held out": person % 2 == 1}.items():
        np.savez(folder / "part.npz", ids=features["ids"][kept], sface=features["sface"][kept])
        everyone = len(set(person[kept]))
        for photos, size in itertools.product((1, 3), (1, 2, 5, 10, 21)):
            if size >= everyone:
                continue
            split = ["--enrolled", photos, "--strangers", everyone - size, "--repeats", max(2000 // size, 300)]
            run = facefold("evaluate", folder / "part.npz", "--identify", *split, "--json")
            result = run.values["results"][0]
            run.accuracy = f"{result['unseen']:.1%} named rightly, {result['strangers_named']:.2%} of strangers"
            sides[f"{part}, {size} × {photos} photos"] = run
    return sides


@row("onnx-exports", "one photo through exported models, whole process", long=True)
def exports(folder: Path) -> dict[str, Run]:
    peer("exports.py", shared("data/mebeauty/photos/001.jpg"), folder, torch=True)
    sides = {}
    for model in sorted(folder.glob("*.onnx")):
        sides[model.stem] = run = facefold("embed", folder / "photo.png", "--encoder", model, "-o", folder / "x.npz", env=CACHE)
        got, want = np.load(folder / "x.npz")["onnx"].ravel(), np.load(model.with_suffix(".npy")).ravel()
        run.accuracy = f"{np.linalg.norm(got - want) / np.linalg.norm(want):.0e} from PyTorch"
    return sides
