"""The items of a job, from a path or from memory."""

import json
import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Packed, call, texts_array
from ._cells import is_image, is_vector, packed_images, stacked
from ._features import source_of
from ._frames import as_frame, first_cell, is_bare, is_numeric, is_pandas, packed_column, stored, texts
from ._keywords import is_path, path

_WHOLE_INPUTS = (".npy", ".npz", ".csv", ".tsv", ".txt", ".parquet", ".mat", ".xlsx", ".jsonl", ".tar", ".zip", ".gz")
# The program tells the columns of features apart by so many rows.
_SAMPLE_ROWS = 64


def several(inputs: Any, *, transpose: bool, renamed: bool, name: str = "input") -> list[Items]:
    """A list of matrices, frames, folders, shards or feature files is several inputs. Any other list is one."""

    def is_whole(one: Any) -> bool:
        if is_path(one):
            return os.path.isdir(one) or str(one).lower().endswith(_WHOLE_INPUTS)
        return len(getattr(one, "shape", ())) == 2

    is_list = isinstance(inputs, list | tuple) and len(inputs) > 0 and all(map(is_whole, inputs))
    values = list(inputs) if is_list else [inputs]
    found = []
    for number, value in enumerate(values, 1):
        if transpose and not is_path(value) and not _is_matrix(value):
            raise ValueError("transpose applies to matrices and to files of arrays: give a row for each item")
        own_name = f"{name} {number}" if len(values) > 1 else f"the {name}"
        found.append(Items(value.T if transpose and _is_matrix(value) else value, own_name, renamed=renamed))
    return found


def _is_matrix(value: Any) -> bool:
    is_table = hasattr(value, "columns") or hasattr(value, "column_names")
    return len(getattr(value, "shape", ())) == 2 and not is_table


def image_names(frame: pd.DataFrame) -> list[str] | None:
    """Return the paths in a column of Hugging Face's images, if they all differ."""
    for place, dtype in enumerate(frame.dtypes):
        if dtype == np.object_ and isinstance(first_cell(column := frame.iloc[:, place]), Mapping):
            names = [cell and cell.get("path") for cell in column]
            return names if all(names) and len(set(names)) == len(names) else None
    return None


def single_values(frame: pd.DataFrame) -> list[tuple[int, pd.Series]]:
    """Return the columns that hold neither lists nor images, each with its place."""
    columns = enumerate(column for _, column in frame.items())
    return [(place, column) for place, column in columns if is_numeric(column) or not _is_compound(first_cell(column))]


def _is_compound(cell: Any) -> bool:
    return is_vector(cell) or is_image(cell)


def _id_column(frame: pd.DataFrame) -> int | None:
    """Ask the program for the place of the column that names the rows. It sees the index as a CSV file has it."""
    head = frame.head(_SAMPLE_ROWS)
    candidates = single_values(head)
    places: list[int | None] = [place for place, _ in candidates]
    columns = [packed_column(column.name, stored(column)) for _, column in candidates]
    if not is_bare(head.index):
        places.insert(0, None)
        columns.insert(0, packed_column("", texts(head.index)))
    chosen = call("id_column", {"Columns": columns}, {}, task="Reading", progress=False).body
    place = None if chosen < 0 else places[chosen]
    return place if place is not None and frame.iloc[:, place].is_unique else None


class Items:
    """One input. For a path, only the program knows the ids. So it is for numbered rows that are to be renamed."""

    def __init__(self, value: Any, name: str = "", *, renamed: bool = False) -> None:
        self.value = value
        self.index = value.index if is_pandas(value) else None
        self.ids: pd.Index | None = None
        self._name = name
        self._frame = pd.DataFrame()
        self._id_column: int | None = None
        self._asked_for: set[str] = set()  # the columns that keywords have named
        if is_path(value):
            return
        if _is_matrix(value):
            self.ids = pd.RangeIndex(value.shape[0])
        else:
            self._frame = as_frame(value, "features")
            self.ids = self._find_ids()
        self._is_numbered = self.ids.equals(pd.RangeIndex(len(self.ids)))
        if renamed and self._is_numbered:
            self.ids = None

    def _find_ids(self) -> pd.Index:
        frame = self._frame
        self._id_column = _id_column(frame)
        column = None if self._id_column is None else frame.iloc[:, self._id_column]
        if (column is None or is_numeric(column)) and (names := image_names(frame)):  # which say more than a number
            return pd.Index(names)
        if column is not None:
            return pd.Index(column)
        return frame.index if frame.index.is_unique else pd.RangeIndex(len(frame))

    @cached_property
    def id_texts(self) -> list[str]:
        return texts([] if self.ids is None else self.ids)

    def column_or(self, value: Any) -> Any:
        """Return the column of the items' frame that a value names, or else the value."""
        if not isinstance(value, str) or value not in self._frame:
            return value
        self._asked_for.add(value)
        return self._frame[value]

    def columns_among(self, names: Sequence[str]) -> list[str]:
        """Return the names that are those of a column of the items' frame, other than its ids."""
        own = [name for place, name in enumerate(self._frame) if place != self._id_column]
        return [name for name in dict.fromkeys(names) if name in own]

    def request(self, ratings: Sequence[pd.Series]) -> dict[str, Any]:
        """Return a library.Input, without any column that repeats one of the ratings."""
        if is_path(self.value):
            return {"Path": path(self.value)}
        frame = _matrix(self.value) if _is_matrix(self.value) else self._table(ratings)
        if not self._is_numbered:
            frame["IDs"] = Packed(texts_array(self.id_texts))
        return {"Path": self._name, "Frame": frame}

    def _table(self, ratings: Sequence[pd.Series]) -> dict[str, Any]:
        columns, photos = [], []
        for place, (label, column) in enumerate(self._frame.items()):
            first = None if is_numeric(column) else first_cell(column)
            if is_vector(first) and self._frame.shape[1] == 1:  # such as a list of rows
                return _matrix(stacked(column))
            if is_image(first):
                photos.append({"Name": str(label), "Images": packed_images(column, ".")})
            elif place == self._id_column or not self._is_spent(column, ratings):
                columns.append(packed_column(label, stored(column)))
        return {"Columns": columns, "Photos": photos or None}

    def _is_spent(self, column: pd.Series, ratings: Sequence[pd.Series]) -> bool:
        """Tell a column that would give the ratings away, or text that a keyword took and that needs no warning."""
        if is_numeric(column):
            return any(_repeats(column, given) for given in ratings)
        return column.name in self._asked_for


def _matrix(matrix: Any) -> dict[str, Any]:
    views = (source_of(matrix) or {"views": [{}]})["views"]
    array = np.asarray(matrix)
    if "encoder" in views[0]:
        parts = np.split(array, np.cumsum([view["columns"] for view in views])[:-1], axis=1)
        columns = [packed_column(view["name"], part) for view, part in zip(views, parts, strict=True)]
        notes = ["no features" if gap else "" for gap in np.isnan(array[:, 0])]
        records = [json.dumps(views[0]["encoder"])] * len(array)
        return {"Columns": [*columns, packed_column("note", notes), packed_column("encoder", records)]}
    if np.can_cast(array.dtype, np.float32):
        return {"Columns": [packed_column("features", array)]}
    return {"Array": Packed(array.astype(np.float64, copy=False))}


def _repeats(column: pd.Series, ratings: pd.Series) -> bool:
    if len(ratings) != len(column):
        return False
    values = ratings.to_numpy(np.float64, na_value=np.nan)
    given = ~np.isnan(values)
    return given.sum() > 2 and np.array_equal(column.to_numpy(np.float64, na_value=np.nan)[given], values[given])
