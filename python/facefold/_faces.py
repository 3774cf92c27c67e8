"""The functions that tell whom faces show."""

from collections.abc import Sequence

import pandas as pd

from ._bridge import StrPath
from ._keywords import (
    Channels,
    Crop,
    Device,
    Encoder,
    Inputs,
    Names,
    Numbers,
    Precision,
    TableLike,
    not_zero,
    path,
    strings,
    text,
)
from ._task import Task


def people(
    photos: Inputs,
    *,
    by: TableLike = None,
    by_column: str | None = None,
    report: StrPath | None = None,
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
    ids: TableLike = None,
    var: Names | None = None,
    transpose: bool = False,
    seed: int = 0,
    output: StrPath | None = None,
    bom: bool = False,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Group faces by person. The names of ``by`` and of the project stand, and the other groups get numbers.

    The keywords are the flags of ``facefold people``.
    """
    task = Task(photos, locals())
    return task.run("people", Request={"By": task.labels("by"), "Seed": seed}, Report=path(report))


def enroll(
    gallery: StrPath,
    photos: Inputs = None,
    *,
    by: TableLike = None,
    by_column: str | None = None,
    person: str | None = None,
    remove: str | Sequence[str] | None = None,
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
    ids: TableLike = None,
    var: Names | None = None,
    transpose: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Put people in a gallery, or ``remove`` them, and list whom it then holds.

    ``by`` or ``person`` tells whom the photos show, or else the project's names or their folders do. With a gallery
    alone, nothing changes. The other keywords are the flags of ``facefold enroll``.
    """
    task = Task(photos, locals())
    request = {"Gallery": path(gallery), "By": task.labels("by"), "Person": text(person)}
    return task.run("enroll", Request=request, Remove=strings(remove) or None)


def identify(
    gallery: StrPath,
    photos: Inputs,
    *,
    rule: str = "auto",
    false_accept: float | None = None,
    encoder: Encoder | None = None,
    crop: Crop | None = None,
    precision: Precision | None = None,
    device: Device | None = None,
    onnx_size: int | None = None,
    onnx_channels: Channels | None = None,
    onnx_mean: Numbers | None = None,
    onnx_std: Numbers | None = None,
    onnx_output: str | None = None,
    ids: TableLike = None,
    var: Names | None = None,
    transpose: bool = False,
    output: StrPath | None = None,
    bom: bool = False,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Name the people in photos, and leave strangers unnamed.

    ``false_accept`` is the share of strangers' photos that may get a name, 0.01 by default. The other keywords are
    the flags of ``facefold identify``.
    """
    task = Task(photos, locals())
    settings = {"Rule": rule, "FalseAccept": not_zero("false_accept", false_accept)}
    return task.run("identify", Gallery=path(gallery), Settings=settings)
