"""Objects in memory, as files that the program reads."""

import json
import os
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Array, call, path_array, texts_array
from ._cells import is_image, is_missing, is_vector, label_text, photo_paths, stacked
from ._features import source_of

_ID_NAMES = {"id", "ids", "name", "photo", "image", "file", "filename", "path", "item"}


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


class Staging(ExitStack):
    """A private folder for one call, made only if something needs it."""

    def __init__(self) -> None:
        super().__init__()
        self._folder, self._count = "", 0
        self._staged: dict[int, str] = {}
        self._index: pd.Index | None = None  # of the items, if they are in memory
        # Whether the items' ids are whole numbers, as the rows of an array are.
        self.numbered = False
        self.names: dict[str, str] = {}

    def path(self, extension: str, name: str = "") -> str:
        self._folder = self._folder or self.enter_context(tempfile.TemporaryDirectory(prefix="facefold-"))
        self._count += 1
        folder = os.path.join(self._folder, str(self._count))
        os.mkdir(folder)
        path = os.path.join(folder, (name or "table") + extension)
        self.names[path] = name or "table"
        return path

    def inputs(self, inputs: Any) -> list[str]:
        """A list of arrays, frames, folders or feature files is several inputs. Any other list is one."""
        several = isinstance(inputs, list | tuple) and len(inputs) > 0
        several = several and all(len(getattr(one, "shape", ())) == 2 or _is_whole_input(one) for one in inputs)
        if isinstance(inputs, Mapping):
            return [self._items(one, str(name)) for name, one in inputs.items()]
        return [self._items(one, "features") for one in (inputs if several else [inputs])]

    def _items(self, items: Any, name: str) -> str:
        if is_path(items):
            return os.fspath(items)
        if hasattr(items, "shape"):
            self._index = pd.RangeIndex(items.shape[0])
        if source := source_of(items):
            views = source["views"]
            parts = np.split(np.asarray(items), np.cumsum([view["columns"] for view in views])[:-1], axis=1)
            self.numbered = True
            if encoder := views[0].get("encoder"):
                columns: dict[str, Any] = {view["name"]: part for view, part in zip(views, parts, strict=True)}
                notes = np.where(np.isnan(parts[0][:, 0]), "no features", "")
                columns |= {"note": notes, "encoder": [json.dumps(encoder)] * len(notes)}
                return self._write(columns, name)
        frame = _as_frame(items)
        if frame is None or (frame.shape[1] == 1 and _has_plain_index(frame) and is_vector(frame.iloc[0, 0])):
            path, self.numbered = self.path(".npy", name), True
            np.save(path, np.asarray(items) if frame is None else stacked(frame.iloc[:, 0]))
            return path
        self._index = frame.index
        named = any(_names_items(label, column) for label, column in frame.items())
        if not _has_plain_index(frame) and not (named and _is_bare_index(frame.index)):
            frame = _with_index(frame)
            self.numbered = pd.api.types.is_integer_dtype(frame.iloc[:, 0])
        else:
            self.numbered = not named
        self._staged[id(items)] = self._write_frame(frame, name, with_photos=True)
        return self._staged[id(items)]

    def tables(self, tables: Any, name: str) -> list[str]:
        """Return the files for one or more tables about the items, such as their ratings."""
        listed = isinstance(tables, list | tuple) and all(is_path(t) or hasattr(t, "columns") for t in tables)
        listed = listed and all(os.path.exists(t) or "." in os.fspath(t) for t in tables if is_path(t))
        return [self._table(table, name) for table in (tables if listed else [tables])]

    def _table(self, table: Any, name: str) -> str:
        if is_path(table):
            return os.fspath(table)
        if id(table) in self._staged:
            return self._staged[id(table)]
        if isinstance(table, Mapping) and not any(np.ndim(value) for value in table.values()):
            table = pd.Series(table, name="rating")
            table.index = table.index.astype(str)
        frame = _as_frame(table)
        frame = pd.DataFrame(table) if frame is None else frame
        in_order = _has_plain_index(frame)
        if self._index is not None:  # a shorter series is one whose gaps were dropped
            fits = len(frame) == len(self._index) or not isinstance(table, pd.Series | pd.DataFrame)
            in_order = frame.index.equals(self._index) or (in_order and fits)
        if frame.shape[1] == 1 and in_order and name not in ("ids", "test"):  # a value for each item, which only an array can end with gaps
            path, values = self.path(".npy", name), frame.iloc[:, 0]
            np.save(path, _numbers(values) if _is_numeric(values) else np.array([t or "NA" for t in _texts(values)]))
            return path
        only_numbers = frame.shape[1] == 1 or all(pd.api.types.is_float_dtype(kind) for kind in frame.dtypes)
        if name not in ("ids", "test") and (only_numbers or not _is_bare_index(frame.index)):
            frame = _with_index(frame)
        return self._write_frame(frame, name, with_photos=False)

    def _write_frame(self, frame: pd.DataFrame, name: str, with_photos: bool) -> str:
        columns: dict[str, Any] = {}
        alone = frame.shape[1] == 1
        for label, column in frame.items():
            first = None if _is_numeric(column) else next((cell for cell in column if not is_missing(cell)), None)
            if is_vector(first):
                columns[str(label)] = stacked(column)
            elif with_photos and (is_image(first) or (is_path(first) and alone)):
                if is_path(first):
                    columns["id"], self.numbered = [os.fspath(cell).replace(os.sep, "/") for cell in column], False
                elif not any(_names_items(*other) for other in frame.items()):
                    names = [cell.get("path") if isinstance(cell, Mapping) else None for cell in column]
                    self.numbered = not all(names) or len(set(names)) < len(names)
                    columns["id"] = [str(row) for row in range(len(names))] if self.numbered else names
                paths = photo_paths(column, os.path.dirname(self.path("")), ".")
                columns |= {f"{label}.bytes": [""] * len(paths), f"{label}.path": paths}
            elif not is_image(first):
                columns[str(label)] = _numbers(column) if _is_numeric(column) else _texts(column)
        return self._write(columns, name)

    def _write(self, columns: Mapping[str, Any], name: str) -> str:
        path = self.path(".parquet", name)
        arrays = {str(j): _wire(column) for j, column in enumerate(columns.values())} | {"path": path_array(path)}
        call("write_table", list(columns), arrays, task="Reading", progress=False)
        return path


def _is_whole_input(value: object) -> bool:
    extensions = (".npy", ".npz", ".csv", ".tsv", ".txt", ".parquet", ".mat", ".xlsx", ".jsonl")
    return isinstance(value, str | os.PathLike) and (os.path.isdir(value) or str(value).lower().endswith(extensions))


def _as_frame(value: Any) -> pd.DataFrame | None:
    """Return None for a matrix of numbers."""
    if isinstance(value, pd.DataFrame):
        return value
    if isinstance(value, pd.Series):
        return value.to_frame(value.name if isinstance(value.name, str) else "rating")
    if hasattr(value, "get_columns"):  # polars, whose own conversion needs pyarrow
        return pd.DataFrame({column.name: _cells(column) for column in value.get_columns()})
    if hasattr(value, "column_names"):  # an Arrow table, or a Hugging Face data set
        columns = value.to_pydict() if hasattr(value, "to_pydict") else value.to_dict()
        return pd.DataFrame(columns)
    if isinstance(value, Mapping):
        return pd.DataFrame(value)
    if len(getattr(value, "shape", ())) == 2:
        return None
    cells = _cells(value) if hasattr(value, "to_list") else [value] if is_image(value) else list(value)
    if len(cells) == 0:
        raise ValueError("there are no rows")
    return pd.Series(cells).to_frame("image" if is_image(cells[0]) else "rating")


def _cells(series: Any) -> Sequence[Any]:
    values = series.to_list() if "Struct" in str(series.dtype) else series.to_numpy()
    return list(values) if getattr(values, "ndim", 1) > 1 else values


def _is_bare_index(index: pd.Index) -> bool:
    return index.name is None and pd.api.types.is_integer_dtype(index)


def _has_plain_index(frame: pd.DataFrame) -> bool:
    return _is_bare_index(frame.index) and frame.index.equals(pd.RangeIndex(len(frame)))


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    if frame.index.nlevels > 1 or frame.index.name is not None:
        return frame.reset_index(drop=frame.index.name in frame.columns)
    return frame if "id" in frame.columns else frame.rename_axis("id").reset_index()


def _names_items(label: object, column: pd.Series) -> bool:
    first = column.iloc[0]
    return not is_image(first) and (str(label).lower() in _ID_NAMES or (isinstance(first, str) and column.is_unique))


def _is_numeric(column: pd.Series) -> bool:
    """A long whole number is an id, which float64 would round."""
    if pd.api.types.is_integer_dtype(column):
        return not (column.abs() > 2**53).any()
    return bool(pd.api.types.is_float_dtype(column))


def _numbers(column: pd.Series) -> Array:
    numbers: Array = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return numbers


def _texts(column: pd.Series) -> list[str]:
    return ["" if is_missing(cell) else label_text(cell) for cell in column]


def _wire(column: Any) -> Array:
    if isinstance(column, np.ndarray) and column.dtype.kind != "U":
        return column.astype(np.float32, copy=False) if column.ndim == 2 else column[np.newaxis]
    return texts_array(column)
