"""The functions that need no ratings: features, and how varied they are."""

import json

import numpy as np
import pandas as pd

from ._bridge import StrPath
from ._keywords import (
    Channels,
    Crop,
    Device,
    Encoder,
    Inputs,
    Names,
    Normalization,
    Numbers,
    Precision,
    TableLike,
    counts,
    not_zero,
    path,
)
from ._results import restore_ids
from ._task import Task


def embed(
    photos: Inputs,
    *,
    shard: str | tuple[int, int] | None = None,
    var: str | None = None,
    encoder: Encoder | None = None,
    crop: Crop | None = None,
    precision: Precision | None = None,
    device: Device | None = None,
    onnx_size: int | None = None,
    onnx_channels: Channels | None = None,
    onnx_mean: Numbers | None = None,
    onnx_std: Numbers | None = None,
    onnx_output: str | None = None,
    output: StrPath | None = None,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Return each photo's id, a column of embeddings for each view, and any note. The other functions take this.

    ``shard=(1, 4)`` takes every fourth photo. The other keywords are the flags of ``facefold embed``.
    """
    task = Task(photos, locals())
    index, count = counts("shard", shard.split("/") if isinstance(shard, str) else shard, 2) or (1, 1)
    reply = task.ask("embed", Shard={"Index": index, "Count": not_zero("shard", count)})
    views = reply.body["views"]
    parts = np.split(reply.arrays["x"], np.cumsum([view["columns"] for view in views])[:-1], axis=1)
    columns = {view["name"]: list(part) for view, part in zip(views, parts, strict=True)}
    notes = [note or None for note in reply.texts("notes")]
    record = json.dumps(views[0].get("encoder", {}))
    frame = pd.DataFrame({"id": reply.texts("ids"), **columns, "note": notes, "encoder": record})
    frame["fingerprint"] = [fingerprint or None for fingerprint in reply.texts("fingerprints")] or None
    restore_ids(frame, ["id"], task.inputs)
    return frame


def entropy(
    inputs: Inputs,
    *,
    by: TableLike = None,
    by_column: str | None = None,
    compare: bool = False,
    neighbors: int | None = None,
    gamma: float = 1.0,
    dimension: int | None = None,
    resample: tuple[int, int, int] | None = None,
    normalize: Normalization = "auto",
    plot: StrPath | None = None,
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
    """Measure intrinsic dimension and Rényi entropy: a row for all the items, and one for each group of ``by``.

    ``attrs["entropy"]`` has every figure. With ``compare`` there is a row for each two groups instead, with their
    divergence and its interval. The other keywords are the flags of ``facefold entropy``.
    """
    task = Task(inputs, locals())
    settings: dict[str, object] = {
        "K": not_zero("neighbors", neighbors),
        "Gamma": not_zero("gamma", gamma),
        "Dimension": not_zero("dimension", dimension),
        "Seed": seed,
    }
    if sizes := counts("resample", resample, 3):
        settings["Resampling"] = dict(zip(["Runs", "Subsets", "Sizes"], sizes, strict=True))
    task.withhold("by")
    request = {"Normalize": normalize, "By": task.labels("by"), "Settings": settings}
    if compare:
        return task.run("divergence", Request=request, Plot=path(plot))
    details = task.run("entropy", Request=request, Plot=path(plot)).attrs
    rows = [{"name": None} | details["entropy"], *details["entropy"].get("groups", [])]
    figures = [{key: value for key, value in row.items() if not isinstance(value, list | dict)} for row in rows]
    frame = pd.DataFrame(figures).rename(columns={"name": "group"})
    frame.attrs = details
    return frame
