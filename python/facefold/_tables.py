"""Tables about the items, such as their ratings, and which item each row is about."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Packed, call, texts_array
from ._cells import is_image
from ._frames import as_frame, first_cell, is_bare, is_numeric, is_pandas, packed_column, stored, texts
from ._items import Items, image_names, single_values
from ._keywords import is_path

# So many rows show whether a column names the items.
_SAMPLE_ROWS = 1000


def listed(tables: Any) -> list[Any]:
    """Tell a list of files or frames from a list of values."""

    def is_table(table: Any) -> bool:
        return hasattr(table, "columns") or is_path(table) and (os.path.exists(table) or "." in str(table))

    return list(tables) if isinstance(tables, list | tuple) and all(map(is_table, tables)) else [tables]


class Table:
    """A table in memory. If its rows go with the items' rows, and none of its columns names them, it gets their ids."""

    def __init__(self, value: Any, items: Items, keyword: str, *, as_it_is: bool, form: str | None = None) -> None:
        """With as_it_is, the caller knows that the table names its items."""
        frame = _as_table(value, keyword, form)
        self._keyword = keyword
        self._frame = frame.loc[:, [not is_image(first_cell(column)) for _, column in frame.items()]]
        self.got_ids = False
        self.in_order: list[pd.Series] = []  # the columns of numbers, by row of the items
        if as_it_is:
            return
        if value is items.value:
            self._add_ids(items.id_texts)
        elif names := image_names(frame):
            self._add_ids(names)
        elif _names_items(self._frame, items):
            self._add_index()
        else:
            self._join_by_index(items, has_index=is_pandas(value))

    def _add_ids(self, ids: list[str]) -> None:
        if ids:
            self._frame = self._frame.drop(columns="id", errors="ignore")
            self._frame.insert(0, "id", ids)
            self.got_ids = True

    def _add_index(self) -> None:
        """Put the index before the columns, as a CSV file has it, unless it only numbers the rows."""
        index = self._frame.index
        if not is_bare(index):
            self._frame = self._frame.reset_index(allow_duplicates=True, names="" if index.names == [None] else None)

    def _join_by_index(self, items: Items, *, has_index: bool) -> None:
        index = self._frame.index
        rows = _rows(index, has_index, items, self._keyword)
        if rows is None or items.ids is None:
            self._add_ids([] if is_bare(index) else texts(index))
            return
        if len(set(rows)) == len(rows):
            numeric = [column for _, column in self._frame.items() if is_numeric(column)]
            self.in_order = [column.set_axis(rows).reindex(pd.RangeIndex(len(items.ids))) for column in numeric]
        self._add_ids(texts(items.ids[rows]))

    def request(self) -> dict[str, Any]:
        """Return a table.Memory."""
        frame = _row_for_each_label(self._frame) if self._keyword == "by" else self._frame
        columns = [column for _, column in frame.items()]
        if len(columns) > 2:  # lists are then embeddings beside the ratings
            columns = [column for _, column in single_values(frame)]
        return {"Name": self._keyword, "Columns": [packed_column(column.name, stored(column)) for column in columns]}

    def classes(self) -> dict[str, Any]:
        """Return the labels in the last column by their text, which is how the program gives them back."""
        labels = list(single_values(self._frame)[-1][1].dropna().unique())
        return dict(zip(texts(labels), labels, strict=True))


def _lists_labels(column: pd.Series) -> bool:
    """Tell a column whose cells are lists of texts, such as the people in each photo."""
    if column.dtype != np.object_:
        return False
    lists = (cell for cell in column if isinstance(cell, list | set | np.ndarray) and len(cell) > 0)
    return isinstance(next(iter(next(lists, [None]))), str)


def _row_for_each_label(frame: pd.DataFrame) -> pd.DataFrame:
    """The program takes an item's several values from several rows."""
    for name in [name for name, column in frame.items() if _lists_labels(column)]:
        frame = frame.explode([name])
    return frame


def _as_table(value: Any, keyword: str, form: str | None) -> pd.DataFrame:
    """Name the columns of a value that has no names for them."""
    if isinstance(value, Mapping) and not any(np.ndim(cell) for cell in value.values()):
        return pd.DataFrame({"id": list(value), "rating": list(value.values())})
    frame = as_frame(value, "rating" if keyword == "ratings" else "value")
    if frame.shape[1] != 1:
        return frame
    column = frame.iloc[:, 0]
    if keyword == "by" and is_pandas(value) and _lists_labels(column):
        return frame
    first = first_cell(column)
    if not isinstance(first, list | tuple | np.ndarray):
        has_classes = isinstance(column.dtype, pd.CategoricalDtype) and not column.dtype.ordered
        return frame.set_axis(["class"], axis=1) if has_classes and keyword == "ratings" else frame
    frame = pd.DataFrame([list(row) for row in column], index=frame.index)
    if form in ("pairs", "ranking"):
        return frame.rename(columns=lambda place: f"rank{place + 1}")
    if len(first) == 2 and isinstance(first[0], str):  # as the items of a dictionary are
        return frame.set_axis(["id", "rating"], axis=1)
    return frame.rename(columns=lambda place: place + 1 if form in (None, "distribution") else f"rating{place + 1}")


def _names_items(frame: pd.DataFrame, items: Items) -> bool:
    """Ask the program whether the table says which item each row is about."""
    if frame.shape[1] < 2:
        return False
    if items.ids is not None and is_bare(frame.index) and len(frame) > len(items.ids):
        return True  # its rows cannot be those of the items
    columns = [packed_column(column.name, stored(column)) for _, column in single_values(frame.head(_SAMPLE_ROWS))]
    ids = None if items.ids is None else Packed(texts_array(items.id_texts))
    return call("names_items", {"Table": {"Columns": columns}, "IDs": ids}, {}, task="Reading", progress=False).body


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
