"""Features that remember how they were made."""

import os
from typing import Any

import numpy as np

from ._bridge import Reply, StrPath, call, path_array, texts_array

Source = dict[str, Any]


class Features(np.ndarray[tuple[int, int], np.dtype[np.floating[Any]]]):
    """An array with a row for each item, and the views of it side by side.

    It records which columns are which view and which encoder made them. An
    estimator fitted on it weighs the views, and saves a model that the program
    can apply to photos. Taking rows keeps the record; anything else drops it.
    """

    source: Source | None = None

    @classmethod
    def _of(cls, array: Any, source: Source | None) -> Features:
        features = np.asarray(array).view(cls)
        features.source = source
        return features

    def __getitem__(self, key: Any) -> Any:
        part = np.asarray(self)[key]
        columns = key[1:] if isinstance(key, tuple) else ()
        all_columns = all(
            index is Ellipsis or (isinstance(index, slice) and index == slice(None)) for index in columns
        ) and not (columns and key[0] is Ellipsis)
        if all_columns and np.ndim(part) == 2 and part.shape[1:] == self.shape[1:]:
            return self._of(part, self.source)
        return part

    def copy(self, order: Any = "C") -> Features:
        return self._of(np.asarray(self).copy(order), self.source)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        if array is self:  # changed in place
            self.source = None
            return self
        return array[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (np.asarray(self), self.source)

    def __reduce_ex__(self, protocol: Any, /) -> tuple[Any, ...]:
        return self.__reduce__()


def source_of(X: object) -> Source | None:
    return X.source if isinstance(X, Features) else None


def features_of(reply: Reply) -> Features:
    return Features._of(reply.arrays["x"], reply.body)


def find_photos(folder: StrPath) -> list[str]:
    """List the ids of a folder's photos, as the program does: their sorted paths under it."""
    arrays = {"folder": path_array(folder)}
    reply = call("find_photos", {}, arrays, task="Finding photos", progress=None)
    return reply.texts("ids")


def read_features(*inputs: StrPath, var: str = "", transpose: bool = False) -> tuple[list[str], Features]:
    """Return the ids and features of the inputs, as the program reads them.

    An input is a feature file, a folder of Parquet parts or a folder of photos.
    Several are several views, joined by id. An item without features is a row of NaN.
    """
    reply = call(
        "read_features",
        {"Var": var, "Transpose": transpose},
        {"inputs": texts_array(map(os.path.abspath, inputs))},
        task="Reading features",
        progress=None,
    )
    return reply.texts("ids"), features_of(reply)
