"""Choosing items by their scores."""


import pandas as pd

from ._bridge import StrPath
from ._keywords import (
    Channels,
    Crop,
    Device,
    Encoder,
    Inputs,
    Missing,
    Names,
    Numbers,
    Precision,
    TableLike,
    names,
    path,
)
from ._task import Task


def select(
    inputs: Inputs,
    scores: TableLike = None,
    *,
    column: str | None = None,
    top: int = 0,
    bottom: int = 0,
    copy_to: StrPath | None = None,
    link_to: StrPath | None = None,
    add: bool = False,
    replace: bool = False,
    keep_duplicates: bool = False,
    keep_unlike: bool = False,
    by: TableLike = None,
    balance: Names | None = None,
    match: Names | None = None,
    missing: Missing | None = None,
    balance_table: StrPath | None = None,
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
    """Take the ``top`` or the ``bottom`` items, and ``copy_to`` or ``link_to`` a folder.

    Without ``scores``, they are learned from the project's ratings. ``balance`` and ``match`` name columns of the
    table ``by``. A folder whose earlier picks no longer belong needs ``add`` or ``replace``.
    The other keywords are the flags of ``facefold select``.
    """
    task = Task(inputs, locals())
    request = task.scored() | {
        "Top": top,
        "Bottom": bottom,
        "Add": add,
        "Replace": replace,
        "KeepDuplicates": keep_duplicates,
        "KeepUnlike": keep_unlike,
        "By": {"Table": task.source("by"), "Missing": names(missing)},
        "Balance": names(balance),
        "Match": names(match),
    }
    return task.run(
        "select", Request=request, CopyTo=path(copy_to), LinkTo=path(link_to), BalanceTable=path(balance_table)
    )
