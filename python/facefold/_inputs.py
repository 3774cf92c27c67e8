"""What the estimators share in turning their arguments into a request."""

import re
from collections.abc import Sequence
from itertools import groupby
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import validate_data

from ._bridge import Array
from ._cells import embeddings_as_matrix, is_missing, label_text
from ._features import Source, source_of

_ELEMENT = re.compile(r"\[\d+\]$")


def checked(estimator: Any, X: Any, **checks: Any) -> Array:
    """Validate X as scikit-learn does. Float64 stays so, to keep values far from zero."""
    X = embeddings_as_matrix(X)
    narrow = getattr(X, "dtype", None) in (np.float16, np.uint8, np.int8, np.bool_)
    dtype = np.float32 if narrow else [np.float64, np.float32]
    array: Array = validate_data(estimator, X, dtype=dtype, **checks)
    return array


def fit_source(estimator: Any, X: Any, widths: Sequence[int] | None = None) -> Source:
    """Describe the views of an X that has passed ``checked``."""
    total = estimator.n_features_in_
    if widths is None and (source := source_of(X)):
        return source
    names, titles = getattr(estimator, "feature_names_in_", np.empty(0, object)), []
    if widths is None and len(names) and all(_ELEMENT.search(name) for name in names):  # as PhotoEmbedder names them
        runs = [(title, len(list(run))) for title, run in groupby(_ELEMENT.sub("", name) for name in names)]
        titles, widths = [title for title, _ in runs], [width for _, width in runs]
    widths = [total] if widths is None else list(widths)
    if sum(widths) != total or min(widths) < 1:
        raise ValueError(f"views={widths} must be positive and add up to {total} columns")
    titles = titles or [f"features{k + 1}" for k in range(len(widths))]
    views = zip(titles, widths, np.split(names, np.cumsum(widths)[:-1]), strict=True)
    return {"views": [{"name": title, "columns": width, "header": header.tolist()} for title, width, header in views]}


def view_arrays(X: Array, widths: Sequence[int], names: Sequence[str] = ()) -> dict[str, Array]:
    """Cut X into its views. Names are used only if they tell the views apart."""
    if len(set(names)) != len(widths):
        names = [f"features{k + 1}" for k in range(len(widths))]
    views = np.split(X, np.cumsum(widths)[:-1], axis=1)
    return {f"view {name}": view for name, view in zip(names, views, strict=True)}


def source_arrays(X: Array, source: Source) -> dict[str, Array]:
    views = source["views"]
    return view_arrays(X, [v["columns"] for v in views], [v["name"] for v in views])


def group_names(groups: Any, count: int) -> list[str] | None:
    if groups is None:
        return None
    groups = np.asarray(groups, dtype=object)
    if groups.shape != (count,):
        raise ValueError(f"groups has the shape {groups.shape}, for {count} rows")
    return ["" if is_missing(group) else label_text(group) for group in groups]


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
