"""Write the files of this folder with a released program: python3 generate.py PROGRAM.

They were written by release 0.1.0, and are never remade. A new format version gets a folder of its own.
"""

import math
import random
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
METHODS = ["auto", "kernel", "nfme", "fme", "laprls", "graph", "lgc", "gfhf", "rmgt", "1nn", "ridge", "svr"]
ITEMS, RATED = 16, 12


def write(path: Path, header: str, rows: list[str]) -> None:
    path.write_text("\n".join([header, *rows]) + "\n")


def write_inputs(folder: Path) -> dict[str, list[str]]:
    """Return the flags of each kind of rating."""
    rng = random.Random(1)
    points = [[round(rng.gauss(0, 1), 2) for _ in range(3)] for _ in range(ITEMS + 3)]
    points[-1][2] += 9  # unlike any rated item
    rows = [f"p{i},{x},{y},{z}" for i, (x, y, z) in enumerate(points)]
    write(folder / "features.csv", "id,x,y,z", rows[:ITEMS])
    write(HERE / "new.csv", "id,x,y,z", rows[ITEMS:])
    truth = [3 + math.tanh(x) + 0.3 * y for x, y, _ in points[:RATED]]
    side = ["low" if value < 3 else "high" for value in truth]
    single = [f"r{r},p{i},{value + r / 2 + rng.gauss(0, 0.2):.1f}" for i, value in enumerate(truth) for r in range(2 + i % 2)]
    pairs = [sorted(rng.sample(range(RATED), 2), key=lambda i: -truth[i]) for _ in range(40)]
    kinds = {
        "scores": ("id,rating", [f"p{i},{value:.1f}" for i, value in enumerate(truth)], ["--scale", "0,6"]),
        "raters": ("rater,id,rating", single, []),
        "rater": ("rater,id,rating", single, ["--rater", "r1"]),
        "classes": ("id,class", [f"p{i},{name}" for i, name in enumerate(side)], []),
        "distribution": ("id,n1,n3,n5", [f"p{i},{15 - 3 * value:.0f},4,{3 * value - 3:.0f}" for i, value in enumerate(truth)], []),
        "comparisons": ("winner,loser", [f"p{a},p{b}" for a, b in pairs], []),
        "columns": ("id,size,side", [f"p{i},{value:.1f},{side[i]}" for i, value in enumerate(truth)], ["--column", "size,side"]),
    }
    for kind, (header, lines, _) in kinds.items():
        write(folder / f"{kind}.csv", header, lines)
    return {kind: ["--ratings", f"{kind}.csv", *flags] for kind, (_, _, flags) in kinds.items()}


def main(program: str, folder: Path) -> None:
    def run(*arguments: object) -> subprocess.CompletedProcess[str]:
        return subprocess.run([program, *map(str, arguments)], cwd=folder, capture_output=True, text=True, check=False)

    kinds = write_inputs(folder)
    models = {f"{method}-{kind}": ["--method", method, *flags] for method in METHODS for kind, flags in kinds.items()}
    models["nfme-published"] = ["--method", "nfme", "--beta", "10", "--mu", "0.1", "--gamma", "1", *kinds["scores"]]
    models["fme-flexible"] = ["--method", "fme", "--flexibility", "0.1", *kinds["scores"]]
    models["auto-large"] = ["--large", *kinds["scores"]]
    predictions = ""
    for name, flags in models.items():
        model = HERE / "models" / f"{name}.facefold"
        if run("score", "features.csv", "--save", model, *flags).returncode == 0:  # not every method takes every kind
            predictions += f"-- {model.name} --\n" + run("predict", model, HERE / "new.csv").stdout
    (HERE / "predictions.txt").write_text(predictions)

    (folder / "photos").mkdir()
    (folder / "photos" / "=grey.pgm").write_bytes(b"P5 64 64 255\n" + b"\x00" * 2048 + b"\xff" * 2048)
    (folder / "photos" / "empty.jpg").write_bytes(b"")
    for extension in ["npz", "parquet", "csv", "xlsx", "jsonl"]:
        run("embed", "photos", "--encoder", "pixels", "-o", HERE / f"embedded.{extension}").check_returncode()


if __name__ == "__main__":
    (HERE / "models").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
