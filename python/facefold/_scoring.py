"""The functions that score items, and say what to rate next."""

from collections.abc import Sequence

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
    Model,
    Names,
    Normalization,
    Numbers,
    Precision,
    TableLike,
    names,
    path,
    saved_model,
    text,
)
from ._task import Task


def score(
    inputs: Inputs,
    ratings: TableLike = None,
    *,
    save: StrPath | None = None,
    summary: StrPath | None = None,
    report: StrPath | None = None,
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
) -> pd.DataFrame:
    """Score every item from the ratings of a few. ``attrs["summary"]`` says how far to trust it.

    Without ``ratings``, they are the project's. ``save``, ``summary`` and ``report`` name files for the model, its
    summary as JSON, and a page. The other keywords are the flags of ``facefold score``.
    """
    task = Task(inputs, locals())
    return task.run("score", Learn=task.learning(), Save=path(save), Summary=path(summary), Report=path(report))


def predict(
    model: Model,
    inputs: Inputs,
    *,
    report: StrPath | None = None,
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
    """Score new items with the model in a file, or with a fitted estimator.

    Photos get the encoder and crop that the model records. The other keywords are the flags of ``facefold
    predict``.
    """
    task = Task(inputs, locals())
    return task.run("predict", Model=saved_model(model), Report=path(report))


def suggest(
    inputs: Inputs,
    ratings: TableLike = None,
    n: int = 20,
    *,
    pairs: bool = False,
    top: bool = False,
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
) -> pd.DataFrame:
    """List the n items most worth rating next. It needs no ratings.

    ``pairs`` lists pairs to compare, and ``top`` aims to find the best few items. The other keywords are the flags
    of ``facefold suggest``.
    """
    task = Task(inputs, locals())
    return task.run("suggest", Learn=task.learning(), Request={"Count": n, "Pairs": pairs, "Top": top})


def explain(
    inputs: Inputs,
    ratings: TableLike = None,
    *,
    words: Names | None = None,
    by: TableLike = None,
    by_column: Names | None = None,
    item: str | int | None = None,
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
) -> pd.DataFrame:
    """Say which ``words``, or columns of the table ``by``, go with a high score.

    With ``item``, list the rated items that most raised and lowered that item's score. The other keywords are the
    flags of ``facefold explain``.
    """
    task = Task(inputs, locals())
    factors = {"Words": names(words), "By": {"Table": task.source("by")}, "Columns": names(by_column)}
    return task.run("explain", Learn=task.learning(), Factors=factors, Item=text(item))
