"""The report, for a notebook."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from ._bridge import StrPath
from ._keywords import (
    Channels,
    Conditions,
    Crop,
    Description,
    Device,
    Encoder,
    Form,
    Inputs,
    Missing,
    Names,
    Normalization,
    Numbers,
    Precision,
    TableLike,
    path,
)
from ._task import Task


@dataclass
class Report:
    """The page that ``score --report`` writes, and its table. A notebook shows it inline."""

    html: str = field(repr=False)
    scores: pd.DataFrame = field(repr=False)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 42rem; border: 0"
        return f'<iframe sandbox title="facefold report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def report(
    inputs: Inputs,
    ratings: TableLike = None,
    *,
    save: StrPath | None = None,
    summary: StrPath | None = None,
    column: Names | None = None,
    classes: Names | None = None,
    id_column: str | int | None = None,
    name: str | None = None,
    rater_column: str | int | None = None,
    trait_column: str | int | None = None,
    as_: Form | None = None,
    where: Conditions | None = None,
    missing: Missing | None = None,
    rater: str | int | None = None,
    scale: tuple[float, float] | None = None,
    group: TableLike = None,
    group_column: str | None = None,
    describe: Description | None = None,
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
    method: str = "auto",
    normalize: Normalization = "auto",
    neighbors: int = 10,
    width: float | None = None,
    noise: float | None = None,
    graph_weight: float | None = None,
    flexibility: float | None = None,
    shift: float | None = None,
    power: float | None = None,
    beta: float | None = None,
    mu: float | None = None,
    gamma: float | None = None,
    cost: float | None = None,
    epsilon: float | None = None,
    view_weights: Sequence[float] | None = None,
    extremes: bool = False,
    without: Names | None = None,
    large: bool = False,
    seed: int = 0,
    output: StrPath | None = None,
    bom: bool = False,
    force: bool = False,
    progress: bool | None = None,
) -> Report:
    """Score the items, as ``score`` does, and return the report.

    The keywords are the flags of ``facefold score``.
    """
    task = Task(inputs, locals())
    reply = task.ask("report", Learn=task.learning(), Save=path(save), Summary=path(summary))
    return Report(reply.arrays["page"].tobytes().decode(errors="replace"), task.frame(reply))
