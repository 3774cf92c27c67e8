"""What a benchmark row can use. Every side runs in a process of its own."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent
ROOT = BENCH.parent
TOOLS = ROOT / ".tools"
CACHE = {"FACEFOLD_CACHE": str(TOOLS / "bench-cache")}  # so that the user's own is never cleared
THREADS = os.cpu_count() if sys.platform == "darwin" else len(os.sched_getaffinity(0))
THREAD_VARIABLES = ["GOMAXPROCS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"]


@dataclass
class Run:
    """One side of a row. The row fills in accuracy, such as "recall 0.97"."""

    seconds: float
    peak_bytes: int
    values: dict[str, Any]
    accuracy: str = ""


# A row gets an empty folder, and returns its sides by name, facefold first.
Row = Callable[[Path], dict[str, Run]]
ROWS: dict[str, tuple[str, Row, bool]] = {}


class Skip(Exception):
    """The row cannot run on this machine, for the reason given."""


def row(name: str, work: str, long: bool = False) -> Callable[[Row], Row]:
    """Register a row. A long one runs only when it is named."""

    def register(function: Row) -> Row:
        ROWS[name] = (work, function, long)
        return function

    return register


def run(*command: object, repeats: int = 1, env: dict[str, str] | None = None) -> Run:
    """Return the quickest of some runs of a command.

    If the command prints a JSON object, alone or as its last line, that becomes
    Run.values, and its key "seconds" replaces the time of the whole process.
    """
    environment = os.environ | dict.fromkeys(THREAD_VARIABLES, str(THREADS)) | (env or {})
    runs = []
    for _ in range(repeats):
        launcher = [sys.executable, "-S", str(BENCH / "launch.py"), *map(str, command)]
        done = subprocess.run(launcher, env=environment, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{' '.join(launcher[3:])} failed:\n{done.stderr}")
        output, _, usage = done.stdout.rpartition("\0")
        seconds, peak_bytes = json.loads(usage)
        start = ("\n" + output).rfind("\n{")
        values = json.loads(output[start:]) if start >= 0 else {}
        runs.append(Run(values.get("seconds", seconds), peak_bytes, values))
    return min(runs, key=lambda r: r.seconds)


def facefold(*arguments: object, **options: Any) -> Run:
    """Run the program."""
    return run(ROOT / "bin" / "facefold", *arguments, **options)


def library(call: str, *arguments: object, **options: Any) -> Run:
    """Run one of the calls in library/."""
    return run(TOOLS / "library", call, *arguments, **options)


def peer(script: str, *arguments: object, torch: bool = False, **options: Any) -> Run:
    """Run a script in peers/, with PyTorch and transformers if torch is set."""
    return run(torch_python() if torch else sys.executable, BENCH / "peers" / script, *arguments, **options)


def shared(name: str) -> Path:
    """Return a path in the folder of reference data beside the checkout."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        raise Skip(f"needs ../shared/{name}")
    return path


def torch_python() -> str:
    """Return a Python with PyTorch's CPU build, installing it if need be."""
    if given := os.environ.get("BENCH_TORCH_PYTHON"):
        return given
    subprocess.run(["make", "-s", ".tools/torch/ready"], cwd=ROOT, check=True, stdout=sys.stderr)
    return str(TOOLS / "torch" / "bin" / "python")
