"""Finding the items that show one picture."""


import pandas as pd

from ._bridge import StrPath
from ._items import several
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
)
from ._results import restore_ids
from ._task import Task


def duplicates(
    inputs: Inputs,
    scores: TableLike = None,
    *,
    against: Inputs | None = None,
    likeness: float | None = None,
    column: str | None = None,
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
    """List the copies and the bursts, with the best of each set and which to keep.

    The ratings in ``scores`` decide which is best, then open eyes and sharp faces, and then the scores. With
    ``against``, another set of items, it lists the pairs between the two instead: ``id``, ``other`` and ``likeness``.
    The other keywords are the flags of ``facefold duplicates``.
    """
    task = Task(inputs, locals())
    request = task.scored() | {"Likeness": not_zero("likeness", likeness)}
    if against is None:
        return task.run("duplicates", Request=request)
    others = several(against, transpose=transpose, renamed=False, name="other input")
    pairs = task.run("duplicates", Request=request, Against=[items.request([]) for items in others])
    restore_ids(pairs, ["other"], others)
    return pairs.reset_index(drop=True)
