"""Scores as stars in sidecars."""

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
from ._sidecars import write_sidecars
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
    return write_sidecars(task, "stars", Request=task.scored(), Yes=yes, Undo=undo)
