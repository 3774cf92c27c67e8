"""What one cell of a notebook's table may hold: a label, an embedding or a photo."""

import io
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._bridge import Array, Packed, StrPath, bytes_array, texts_array


def is_missing(label: Any) -> bool:
    """Tell None, NaN, pandas' NA and an empty string from a label."""
    if is_vector(label) or is_image(label):
        return False
    try:
        return label is None or bool(label != label) or label == ""  # noqa: PLR0124 (true of NaN and NaT)
    except TypeError:  # NA has no truth value
        return True


def label_text(label: Any) -> str:
    if isinstance(label, float | np.floating) and float(label).is_integer():
        return str(int(label))
    return str(label)


def is_vector(cell: Any) -> bool:
    is_list = isinstance(cell, list | tuple) or len(getattr(cell, "shape", ())) == 1
    return is_list and len(cell) > 0 and not isinstance(next(iter(cell)), str | bytes | Mapping | list)


def stacked(cells: Iterable[Any]) -> Array:
    """Return a matrix with an embedding in each row, or NaN where there is none."""
    rows = [None if is_missing(cell) else np.asarray(cell) for cell in cells]
    first = next(row for row in rows if row is not None)
    for number, row in enumerate(rows):
        if row is not None and row.shape != first.shape:
            raise ValueError(f"row {number} has an embedding of {row.size} numbers, where others have {first.size}")
    gap = np.full(first.shape, np.nan, np.float32)
    return np.stack([gap if row is None else row for row in rows])


def embeddings_as_matrix(X: Any) -> Any:
    """Unpack a column of embeddings, or a table of such columns. Anything else stays as it is."""
    if hasattr(X, "columns"):
        columns = [X[name] for name in X.columns] if len(X.columns) <= 32 and len(X) else []
        if columns and all(len(c.shape) == 1 and is_vector(next(iter(c))) for c in columns):
            return np.hstack([stacked(column) for column in columns])
    elif len(getattr(X, "shape", ())) == 1 and X.shape[0] and not hasattr(X, "nnz") and is_vector(next(iter(X))):
        return stacked(X)
    return X


def is_image(cell: Any) -> bool:
    """Tell a Pillow image, the bytes of a file, or Hugging Face's pair of bytes and path."""
    is_pair = isinstance(cell, Mapping) and "bytes" in cell
    return is_pair or isinstance(cell, bytes | bytearray | memoryview) or hasattr(cell, "getexif")


def packed_images(cells: Iterable[Any], folder: StrPath) -> dict[str, Any]:
    """Return photos as a request holds them: the full path of each that is on disk, and the bytes of the others."""
    paths, contents = [], []
    for cell in cells:
        photo = (cell["bytes"] or cell["path"]) if isinstance(cell, Mapping) else cell
        on_disk = isinstance(photo, str | os.PathLike)
        paths.append(os.path.abspath(os.path.join(folder, photo)) if on_disk else "")
        contents.append(b"" if on_disk else _file_content(photo))
    return {
        "Paths": Packed(texts_array(paths)),
        "Sizes": [len(content) for content in contents],
        "Bytes": Packed(bytes_array(b"".join(contents))),
    }


def _file_content(photo: Any) -> bytes:
    if not hasattr(photo, "getexif"):
        return b"" if is_missing(photo) else bytes(photo)
    from PIL import ImageOps

    upright = ImageOps.exif_transpose(photo)
    if upright.mode not in ("L", "RGB", "RGBA", "I;16"):
        upright = upright.convert("RGBA")
    file = io.BytesIO()
    upright.save(file, "PNG", compress_level=0)
    return file.getvalue()
