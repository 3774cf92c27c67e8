"""Time one job through the Python package of this checkout, imports aside: NAME FOLDER ARGUMENTS OPTIONS, the last two as JSON."""

import json
import os
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def in_memory(value: object) -> object:
    """A name that starts with @ stands for the file's content."""
    if not isinstance(value, str) or not value.startswith("@"):
        return value
    return np.load(value[1:]) if value.endswith(".npy") else pd.read_csv(value[1:])


def main(name: str, folder: str, arguments: str, options: str) -> None:
    sys.path.insert(0, str(ROOT / "python"))
    import facefold
    from facefold import _program

    _program.PROGRAM = str(ROOT / "bin" / "facefold")
    os.chdir(folder)
    job, given = getattr(facefold, name), [in_memory(value) for value in json.loads(arguments)]
    keywords = {key: in_memory(value) for key, value in json.loads(options).items()}
    start = time.perf_counter()
    job(*given, **keywords)
    print(json.dumps({"seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main(*sys.argv[1:])
