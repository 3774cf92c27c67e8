"""The items of a job, from a path or from memory."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ._cells import is_image, is_vector, photo_paths, stacked
from ._features import source_of
from ._frames import Staging, as_frame, first_cell, is_bare, is_numeric, is_pandas, is_path, stored, texts

ID_NAMES = {"id", "ids", "name", "photo", "image", "file", "filename", "file_name", "path", "item"}
_PHOTO = re.compile(
    r"\.(jpe?g|png|webp|heic|heif|avif|tiff?|gif|bmp|pgm|ppm|dng|cr[23]|nef|arw|raf|rw2|orf)$", re.IGNORECASE
)
_FEATURES = (".npy", ".npz", ".csv", ".tsv", ".txt", ".parquet", ".mat", ".xlsx", ".jsonl")


def several(inputs: Any) -> list[Items]:
    """A list of matrices, frames, folders or feature files is several inputs. Any other list is one."""

    def is_whole(one: Any) -> bool:
        if is_path(one):
            return os.path.isdir(one) or str(one).lower().endswith(_FEATURES)
        return len(getattr(one, "shape", ())) == 2

    listed = isinstance(inputs, list | tuple) and len(inputs) > 0 and all(map(is_whole, inputs))
    return [Items(one) for one in (inputs if listed else [inputs])]


def names_photos(column: pd.Series) -> bool:
    first = None if is_numeric(column) else first_cell(column)
    return is_path(first) and bool(_PHOTO.search(str(first)))


def id_column(frame: pd.DataFrame) -> Any:
    """Return the label of the column that names the rows, or None."""
    plain = [label for label, column in frame.items() if is_numeric(column) or is_path(first_cell(column))]
    named = [label for label in plain if str(label).lower() in ID_NAMES]
    worded = [label for label in plain if not is_numeric(frame[label])]
    unique = [label for label in worded if is_bare(frame.index) and label not in ("note", "encoder")]
    candidates = [label for label in worded if names_photos(frame[label])] + named + unique
    return next((label for label in candidates if frame[label].is_unique), None)


def image_names(frame: pd.DataFrame) -> list[str] | None:
    """Return the paths in a column of Hugging Face's images, if they all differ."""
    for label in frame:
        if (column := frame[label]).dtype == object and isinstance(first_cell(column), Mapping):
            names = [cell and cell.get("path") for cell in column]
            return names if all(names) and len(set(names)) == len(names) else None
    return None


class Items:
    """One input. For a path, only the program knows the ids."""

    def __init__(self, value: Any) -> None:
        self.value, self.frame, self._named_by = value, pd.DataFrame(), None
        self.ids: pd.Index | None = None
        self.index = value.index if is_pandas(value) else None
        if is_path(value):
            return
        is_matrix = (
            len(getattr(value, "shape", ())) == 2
            and not hasattr(value, "columns")
            and not hasattr(value, "column_names")
        )
        if is_matrix:
            self.ids = pd.RangeIndex(value.shape[0])
            return
        self.frame = as_frame(value, "features")
        self._named_by = id_column(self.frame)
        names = image_names(self.frame) if self._named_by is None or is_numeric(self.frame[self._named_by]) else None
        if names or self._named_by is not None:
            self.ids = pd.Index(names or self.frame[self._named_by])
        else:
            self.ids = self.frame.index if self.frame.index.is_unique else pd.RangeIndex(len(self.frame))

    def id_texts(self) -> list[str]:
        return texts([] if self.ids is None else self.ids)

    def file(self, staging: Staging, ratings: list[pd.Series], as_photos: bool) -> str:
        """Return what the program is to read. A column that repeats one of the ratings is no feature."""
        if self.ids is None:
            return str(os.fspath(self.value))
        if self.frame.empty:
            return self._matrix(staging, self.value)
        cells = {label: first_cell(column) for label, column in self.frame.items() if not is_numeric(column)}
        numbers = [label for label in self.frame if label not in cells and label != self._named_by]
        numbers = [label for label in numbers if not any(_repeats(self.frame[label], given) for given in ratings)]
        lists = [label for label, cell in cells.items() if is_vector(cell)]
        photos = [label for label, cell in cells.items() if is_image(cell)]
        if as_photos or not (photos or lists or numbers):
            photos = photos or [label for label in cells if names_photos(self.frame[label])][:1]
        if len(lists) == self.frame.shape[1] == 1 and self.ids.equals(pd.RangeIndex(len(self.ids))):
            return self._matrix(staging, stacked(self.frame[lists[0]]))
        kept = lists + numbers + [label for label in ("note", "encoder") if label in self.frame]
        columns = {"id": self.id_texts()} | {str(label): stored(self.frame[label]) for label in kept}
        for label in photos:
            paths = photo_paths(self.frame[label], os.path.dirname(staging.path("photos", "")), ".")
            columns |= {f"{label}.bytes": [""] * len(paths), f"{label}.path": paths}
        return staging.write("inputs", columns)

    def _matrix(self, staging: Staging, matrix: Any) -> str:
        views = (source_of(matrix) or {"views": [{}]})["views"]
        if "encoder" not in views[0]:
            np.save(path := staging.path("features", ".npy"), np.asarray(matrix))
            return path
        parts = np.split(np.asarray(matrix), np.cumsum([view["columns"] for view in views])[:-1], axis=1)
        columns: dict[str, Any] = {view["name"]: part for view, part in zip(views, parts, strict=True)}
        notes = ["no features" if gap else "" for gap in np.isnan(parts[0][:, 0])]
        return staging.write(
            "inputs", columns | {"note": notes, "encoder": [json.dumps(views[0]["encoder"])] * len(notes)}
        )


def _repeats(column: pd.Series, ratings: pd.Series) -> bool:
    given = ratings.notna().to_numpy()
    return (
        len(given) == len(column)
        and given.sum() > 2
        and bool((column.to_numpy()[given] == ratings.to_numpy()[given]).all())
    )
