"""Choosing items by their scores and columns."""

import pandas as pd

from ._bridge import StrPath, call
from ._keywords import (
    Channels,
    Conditions,
    Crop,
    Device,
    Encoder,
    Inputs,
    Missing,
    Names,
    Numbers,
    Precision,
    TableLike,
    conditions,
    names,
    not_zero,
    path,
    text,
)
from ._task import Task


def select(
    inputs: Inputs,
    scores: TableLike = None,
    *,
    column: str | None = None,
    by: TableLike = None,
    where: Conditions | None = None,
    search: str | None = None,
    named: str | None = None,
    sort: str | None = None,
    like: str | None = None,
    each: str | None = None,
    varied: bool = False,
    sure: float | None = None,
    show: Names | None = None,
    top: int = 0,
    bottom: int = 0,
    copy_to: StrPath | None = None,
    link_to: StrPath | None = None,
    add: bool = False,
    replace: bool = False,
    keep_duplicates: bool = False,
    keep_unlike: bool = False,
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
    """Take the ``top`` or the ``bottom`` items, or all that match, and ``copy_to`` or ``link_to`` a folder.

    ``where`` takes conditions such as ``"taken>=2026-06"``, or a dictionary of the values to keep. ``by`` is a table
    with more columns, or a list of such tables. The columns of the items' own frame need no ``by``.
    Without ``scores``, they are learned from the project's ratings.
    A folder whose earlier picks no longer belong needs ``add`` or ``replace``.
    The other keywords are the flags of ``facefold select``.
    """
    task = Task(inputs, locals())
    columns = _compared(conditions(where))
    columns += [name for listed in (each, show, balance, match) for name in names(listed) or ()]
    request = task.scored() | {
        "Top": top,
        "Bottom": bottom,
        "Add": add,
        "Replace": replace,
        "KeepDuplicates": keep_duplicates,
        "KeepUnlike": keep_unlike,
        "By": task.sources("by", columns),
        "Missing": names(missing),
        "Where": conditions(where),
        "Search": search,
        "Named": text(named),
        "Sort": text(sort),
        "Like": text(like),
        "Each": text(each),
        "Varied": varied,
        "Sure": not_zero("sure", sure),
        "Show": names(show),
        "Balance": names(balance),
        "Match": names(match),
    }
    return task.run(
        "select", Request=request, CopyTo=path(copy_to), LinkTo=path(link_to), BalanceTable=path(balance_table)
    )


def _compared(where: list[str] | None) -> list[str]:
    """Return the column that each condition is about."""
    if not where:
        return []
    return list(call("compared", where, {}, task="Working", progress=False).body)
