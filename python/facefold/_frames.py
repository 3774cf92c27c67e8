"""Tables of any library as pandas frames, and their columns as the program takes them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Array, Packed, texts_array
from ._cells import is_image, is_missing, is_vector, label_text, stacked


def is_pandas(value: object) -> bool:
    return isinstance(value, pd.Series | pd.DataFrame)


def as_frame(value: Any, name: str) -> pd.DataFrame:
    """The name is for a column that has none."""
    if isinstance(value, pd.DataFrame):
        return value
    if isinstance(value, pd.Series):
        return value.to_frame(value.name if isinstance(value.name, str) else name)
    if hasattr(value, "get_columns"):  # polars, whose own conversion needs pyarrow
        return pd.DataFrame({column.name: _cells(column) for column in value.get_columns()})
    if hasattr(value, "column_names"):  # an Arrow table, or a Hugging Face data set
        return pd.DataFrame(value.to_pydict() if hasattr(value, "to_pydict") else value.to_dict())
    if isinstance(value, Mapping):
        return pd.DataFrame(value)
    if hasattr(value, "to_list"):
        return pd.DataFrame({getattr(value, "name", "") or name: _cells(value)})
    cells = [value] if is_image(value) else value.tolist() if np.ma.isMaskedArray(value) else list(value)
    if not cells or np.ndim(cells[0]) > 1 and not is_image(cells[0]):
        raise ValueError(
            "there are no rows, or each is a matrix: turn arrays of pixels into images with Image.fromarray"
        )
    return pd.Series(cells).to_frame(name)


def _cells(series: Any) -> Sequence[Any]:
    values = series.to_list() if "Struct" in str(series.dtype) else series.to_numpy()
    return list(values) if getattr(values, "ndim", 1) > 1 else values


def first_cell(column: pd.Series) -> Any:
    return next((cell for cell in column if not is_missing(cell)), None)


def is_bare(index: pd.Index) -> bool:
    """Tell row numbers, which may have been shuffled or filtered, from ids."""
    return index.names == [None] and pd.api.types.is_integer_dtype(index)


def is_numeric(column: pd.Series) -> bool:
    """A long whole number is an id, which float64 would round."""
    if pd.api.types.is_integer_dtype(column):
        return not (column.abs() > 2**53).any()
    return bool(pd.api.types.is_float_dtype(column))


def texts(cells: Any) -> list[str]:
    dtype = getattr(cells, "dtype", None)
    if isinstance(dtype, pd.StringDtype):
        return cells.fillna("").tolist()
    if isinstance(dtype, np.dtype) and dtype.kind in "iu":
        return list(map(str, cells.tolist()))
    return ["" if not isinstance(cell, tuple) and is_missing(cell) else label_text(cell) for cell in cells]


def stored(column: pd.Series) -> Array | list[str]:
    """Return a column as numbers, a matrix of embeddings, or text."""
    if is_numeric(column):
        numbers: Array = column.to_numpy(dtype=np.float64, na_value=np.nan)
        return numbers
    return stacked(column) if is_vector(first_cell(column)) else texts(column)


def packed_column(label: Any, cells: Array | list[str]) -> dict[str, Any]:
    """Return a table.ResultColumn: of text, of numbers, or with a row of a matrix in each cell."""
    if isinstance(cells, list):
        return {"Name": str(label), "Text": Packed(texts_array(cells))}
    if cells.ndim == 1:
        return {"Name": str(label), "Numbers": Packed(cells[np.newaxis])}
    return {"Name": str(label), "Lists": Packed(cells.astype(np.float32, copy=False))}
