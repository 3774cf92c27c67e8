"""Asking before sidecars are written."""

import sys
from typing import Any

import pandas as pd

from ._task import Task


def write_sidecars(task: Task, name: str, **fields: Any) -> pd.DataFrame:
    """Run a task that writes sidecars. In a terminal, show its plan and ask first."""
    result = task.run(name, Preview=_in_terminal(), **fields)
    preview = result.attrs.pop("preview", None)
    if preview is not None and _confirm([*result.attrs["messages"], preview]):
        return task.run(name, **fields)
    return result


def _in_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _confirm(lines: list[str]) -> bool:
    # File names come from other people, so none reaches the terminal with its escape sequences alive.
    shown = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in "\n".join(lines))
    sys.stderr.write(f"{shown}\nWrite the sidecars? [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
