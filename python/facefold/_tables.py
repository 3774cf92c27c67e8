"""Tables about the items, such as their ratings, and which item each row is about."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._cells import is_image, is_vector
from ._frames import Staging, as_frame, first_cell, is_bare, is_numeric, is_pandas, is_path, stored, texts
from ._items import ID_NAMES, Items, image_names, names_photos

_NAMING = ID_NAMES | {"winner", "loser", "left", "right", "best", "worst", "stimulus", "rank1"}


def listed(tables: Any) -> list[Any]:
    """Tell a list of files or frames from a list of values."""

    def is_table(table: Any) -> bool:
        return hasattr(table, "columns") or is_path(table) and (os.path.exists(table) or "." in str(table))

    return list(tables) if isinstance(tables, list | tuple) and all(map(is_table, tables)) else [tables]


class Table:
    """A table in memory. If its rows go with the items' rows, and none of its columns names them, it gets their ids."""

    def __init__(self, value: Any, items: Items, name: str, options: Mapping[str, Any]) -> None:
        self._name, self.has_ids = name, False
        frame = _as_table(value, name, options.get("as_"))
        names = None if items.value is value else image_names(frame)
        self.frame = frame[[label for label, column in frame.items() if not is_image(first_cell(column))]]
        self.in_order: list[pd.Series] = []  # the columns of numbers, by row of the items
        refers = (
            name in ("ids", "test")
            or options.get("as_") in ("pairs", "ranking")
            or {"id_column", "name"} & options.keys()
        )
        if name == "ratings" and refers or name in ("ids", "test"):
            return
        if items.value is not value and not names and _names_items(self.frame, items):
            self.frame = (
                self.frame
                if is_bare(frame.index) or frame.index.names == [None]
                else self.frame.reset_index(allow_duplicates=True)
            )
            return
        rows = None if names else _rows(frame.index, is_pandas(value), items, name)
        if rows is not None and items.ids is not None:
            names, places = texts(items.ids[rows]), pd.RangeIndex(len(items.ids))
            if items.value is not value and len(set(rows)) == len(rows):
                self.in_order = [c.set_axis(rows).reindex(places) for _, c in self.frame.items() if is_numeric(c)]
        elif not names and not is_bare(frame.index):
            names = texts(frame.index)
        if names:
            self.frame, self.has_ids = self.frame.drop(columns="id", errors="ignore"), True
            self.frame.insert(0, "id", names)

    def file(self, staging: Staging) -> str:
        columns = {str(label): stored(column) for label, column in self.frame.items()}
        if self.frame.shape[1] > 2:  # embeddings beside the ratings
            columns = {label: cells for label, cells in columns.items() if np.ndim(cells) == 1}
        return staging.write(self._name, columns)

    def classes(self) -> dict[str, Any]:
        """Return the labels that are no strings by their text, which is how the program gives them back."""
        columns = [c.dropna().unique() for _, c in self.frame.items() if not is_vector(first_cell(c))]
        return {texts([label])[0]: label for labels in columns[-1:] for label in labels if not isinstance(label, str)}


def _as_table(value: Any, name: str, form: Any) -> pd.DataFrame:
    if isinstance(value, Mapping) and not any(np.ndim(cell) for cell in value.values()):
        return pd.DataFrame({"id": list(value), "rating": list(value.values())})
    frame = as_frame(value, "rating" if name == "ratings" else "value")
    if frame.shape[1] > 1 or not isinstance(first := first_cell(frame.iloc[:, 0]), list | tuple | np.ndarray):
        categorical = frame.shape[1] == 1 and isinstance(frame.dtypes.iloc[0], pd.CategoricalDtype)
        return (
            frame.set_axis(["class"], axis=1)
            if categorical and name == "ratings" and not frame.dtypes.iloc[0].ordered
            else frame
        )
    frame = pd.DataFrame([list(row) for row in frame.iloc[:, 0]], index=frame.index)
    if form in ("pairs", "ranking"):
        return frame.rename(columns=lambda place: f"rank{place + 1}")
    if len(first) == 2 and isinstance(first[0], str):
        return frame.set_axis(["id", "rating"], axis=1)
    return frame.rename(columns=lambda place: place + 1 if form in (None, "distribution") else f"rating{place + 1}")


def _names_items(frame: pd.DataFrame, items: Items) -> bool:
    if frame.shape[1] < 2:
        return False
    ids = set(items.id_texts())
    for label, column in frame.items():
        worded = not is_numeric(column) and isinstance(first_cell(column), str)
        if (
            str(label).lower() in _NAMING
            or names_photos(column)
            or worded
            and (first_cell(column) in ids or not ids and is_bare(frame.index) and column.nunique() > 20)
        ):
            return True
    return items.ids is not None and is_bare(frame.index) and len(frame) > len(items.ids)


def _rows(index: pd.Index, has_index: bool, items: Items, name: str) -> np.ndarray | None:
    """Return the items' row for each of a table's, or None if its index holds ids, or the program is to count the rows."""
    counted = index.equals(pd.RangeIndex(len(index))) and is_bare(index)
    if items.ids is None:
        if is_bare(index) and not counted:
            raise ValueError(f'{name}: its index is shuffled or has gaps. If it holds ids, add .rename_axis("id")')
        return None
    own, in_order = pd.RangeIndex(len(items.ids)) if items.index is None else items.index, np.arange(len(index))
    fits = len(index) == len(own)
    if not has_index or index.equals(own):
        if not fits:
            raise ValueError(
                f"{name}: there are {len(index)} rows for {len(own)} items: give one for each, or add their ids"
            )
        return in_order
    comparable = own.is_unique and own.nlevels == index.nlevels and (not is_bare(own) or is_bare(index))
    by_label: np.ndarray = own.get_indexer(index) if comparable else np.full(len(index), -1)
    if (by_label >= 0).all():
        if fits and (counted or items.index is None):
            raise ValueError(
                f"{name}: by its index its rows go with other items than by their order: pass .to_numpy() for the order, or give both one index"
            )
        return by_label
    if not is_bare(index):
        return None
    if fits and (counted or items.index is None):
        return in_order
    raise ValueError(f'{name}: its index does not fit that of the items. If it holds ids, add .rename_axis("id")')
