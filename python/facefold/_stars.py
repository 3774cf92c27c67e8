"""Scores as stars in sidecars."""

import sys
from collections.abc import Sequence

import pandas as pd

from ._bridge import StrPath
from ._keywords import (
    Channels,
    Crop,
    Device,
    Encoder,
    Numbers,
    Precision,
    TableLike,
)
from ._task import Task


def stars(
    photos: StrPath | Sequence[StrPath],
    scores: TableLike = None,
    *,
    column: str | None = None,
    yes: bool = False,
    undo: bool = False,
    project: StrPath | None = None,
    encoder: Encoder | None = None,
    crop: Crop | None = None,
    precision: Precision | None = None,
    device: Device | None = None,
    onnx_size: int | None = None,
    onnx_channels: Channels | None = None,
    onnx_mean: Numbers | None = None,
    onnx_std: Numbers | None = None,
    onnx_output: str | None = None,
    seed: int = 0,
    output: StrPath | None = None,
    bom: bool = False,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Write scores as stars in the XMP sidecars of one or more folders' photos, and list them.

    Without ``scores``, they are learned from the project's ratings. In a terminal it shows what it will write and
    asks, unless ``yes`` is set; a no gives a table without rows. ``undo`` reverts the latest run instead, and lists its
    sidecars. The other keywords are the flags of ``facefold stars``.
    """
    task = Task(photos, locals())
    fields = {"Request": task.scored(), "Yes": yes, "Undo": undo}
    result = task.run("stars", Preview=_in_terminal(), **fields)
    preview = result.attrs.pop("preview", None)
    if preview is not None and _confirm([*result.attrs["messages"], preview]):
        return task.run("stars", **fields)
    return result


def _in_terminal() -> bool:
    return all(stream is not None and stream.isatty() for stream in (sys.stdin, sys.stderr))


def _confirm(lines: list[str]) -> bool:
    # File names come from other people, so none reaches the terminal with its escape sequences alive.
    shown = "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in "\n".join(lines))
    sys.stderr.write(f"{shown}\nWrite the sidecars? [y/N] ")
    sys.stderr.flush()
    return sys.stdin.readline().strip().lower() in ("y", "yes")
