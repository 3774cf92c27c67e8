"""Finding the items that show one picture."""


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
)
from ._task import Task


def duplicates(
    inputs: Inputs,
    scores: TableLike = None,
    *,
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

    The ratings in ``scores`` decide which is best, then open eyes and sharp faces, and then the scores. The other
    keywords are the flags of ``facefold duplicates``.
    """
    task = Task(inputs, locals())
    return task.run("duplicates", Request=task.scored())
