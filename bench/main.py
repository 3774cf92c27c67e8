"""Run the rows whose names start with one of the comma-separated arguments, and print a table."""

import importlib
import sys
import tempfile
import traceback
from pathlib import Path

from harness import BENCH, ROWS, THREADS, Run, Skip


def choose(argument: str) -> list[str]:
    if not argument:
        return [name for name, (_, _, long) in ROWS.items() if not long]
    starts = tuple(argument.split(","))
    if unknown := [s for s in starts if not any(name.startswith(s) for name in ROWS)]:
        sys.exit(f"no row starts with {unknown[0]}; the rows are {', '.join(ROWS)}")
    return [name for name, (_, _, long) in ROWS.items() if name in starts or (name.startswith(starts) and not long)]


def show(work: str, sides: dict[str, Run]) -> None:
    ours = next(iter(sides.values()))
    for name, side in sides.items():
        ratio = "" if side is ours else f"{side.seconds / ours.seconds:.1f}×"
        cells = [work if side is ours else "", name, f"{side.seconds:.3g}", ratio, side.accuracy]
        print("|", " | ".join(cells), f"| {side.peak_bytes >> 20:,} |", flush=True)


def main(argument: str) -> int:
    for path in sorted(BENCH.glob("rows_*.py")):
        importlib.import_module(path.stem)
    if argument == "list":
        for name, (work, _, long) in ROWS.items():
            print(f"{name:24}{work}{' (long)' if long else ''}")
        return 0
    names, failures = choose(argument), 0
    print(f"{THREADS} threads. The ratio is the peer's time over facefold's.\n")
    print("| work | side | seconds | ratio | accuracy | peak MiB |\n|---|---|--:|--:|---|--:|", flush=True)
    for name in names:
        work, function, _ = ROWS[name]
        try:
            with tempfile.TemporaryDirectory() as folder:
                show(f"`{name}`: {work}", function(Path(folder)))
        except Skip as reason:
            print(f"| `{name}`: {work} | skipped: {reason} | | | | |")
        except RuntimeError:
            traceback.print_exc()
            failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(",".join(sys.argv[1:])))
