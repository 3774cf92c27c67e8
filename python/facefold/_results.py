"""The program's typed tables as data frames."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Reply
from ._items import Items

_log = logging.getLogger("facefold")


def frame_of(reply: Reply, inputs: Sequence[Items], classes: Callable[[], Mapping[str, Any]]) -> pd.DataFrame:
    """classes gives the caller's labels by their text, and is called only for a table of classes."""
    types = {heading["name"]: heading["type"] for heading in reply.body["columns"]}
    columns = {}
    for place, heading in enumerate(reply.body["columns"]):
        cells = _cells(reply, str(place), heading["type"])
        if heading["type"] == "class":
            cells = _as_labels(cells, classes())
        has_no_texts = isinstance(cells, list) and not cells  # which pandas would take for numbers
        columns[heading["name"]] = pd.array([], "str") if has_no_texts else cells
    frame = pd.DataFrame(columns)
    restore_ids(frame, [name for name in types if types[name] == "id"], inputs)
    frame.attrs = reply.body["details"]
    for line in frame.attrs["messages"]:
        _log.info("%s", line)
    return frame


def _cells(reply: Reply, array: str, kind: str) -> Any:
    if kind == "boolean":
        return np.array([text == "true" for text in reply.texts(array)], bool)
    if kind not in ("number", "whole"):
        return [text or None for text in reply.texts(array)]
    numbers = reply.arrays[array].reshape(-1)
    has_gaps = not np.isfinite(numbers).all()
    return numbers if kind == "number" or has_gaps else numbers.astype(np.int64)


def _as_labels(texts: list[str | None], labels: Mapping[str, Any]) -> list[Any]:
    if all(text is None or text in labels for text in texts):
        return [text and labels[text] for text in texts]
    return texts


def restore_ids(frame: pd.DataFrame, columns: Sequence[str], inputs: Sequence[Items]) -> None:
    """Give some columns of ids their own type again, and a table with a row for each item the items' index."""
    if not columns or not inputs or inputs[0].ids is None:
        return
    items, ids = inputs[0], inputs[0].ids.to_flat_index()
    for name in columns:
        if frame[name].tolist() == items.id_texts:
            frame[name] = ids
            if items.index is not None:
                frame.index = items.index.set_names([None if level in frame else level for level in items.index.names])
        elif ((rows := pd.Index(items.id_texts).get_indexer(frame[name])) >= 0).all():
            frame[name] = ids[rows]
