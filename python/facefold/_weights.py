"""scikit-learn's sample weights, where a weight of 2 is a row given twice and one of 0 is no row."""

from typing import Any

import numpy as np

from ._bridge import Array


def distinct_rows(X: Array, y: Array, groups: list[str] | None, sample_weight: Any) -> tuple[Array, Array] | None:
    """Return the rows to fit and their weights, or None if that is all of them, each once.

    Rated rows that repeat become one with their weights added. The order
    follows from the rows' content, so that both ways give the same model.
    """
    rated: Array = np.asarray(~np.isnan(y).all(axis=1))
    weights = np.ones(len(X)) if sample_weight is None else _checked(sample_weight, rated)
    beginnings = np.column_stack([X[rated, :4], np.nan_to_num(y[rated])])
    if (weights == 1).all() and len(np.unique(beginnings, axis=0)) == len(beginnings):
        return None
    kept = np.flatnonzero(rated & (weights > 0))
    group_numbers = np.unique(groups or np.zeros(len(X)), return_inverse=True)[1]
    content = np.column_stack([X[kept], np.nan_to_num(y[kept], nan=np.inf), group_numbers[kept]])
    _, first, places = np.unique(content, axis=0, return_index=True, return_inverse=True)
    if (weights == 1).all() and len(first) == len(kept):
        return None
    unrated = np.flatnonzero(~rated)
    added = np.bincount(places.reshape(-1), weights[kept], len(first))
    return np.concatenate([kept[first], unrated]), np.concatenate([added, np.ones(len(unrated))])


def _checked(sample_weight: Any, rated: Array) -> Array:
    """An unrated row has nothing to weigh."""
    count = len(rated)
    weights = np.asarray(sample_weight, dtype=np.float64)
    weights = np.full(count, weights) if weights.ndim == 0 else weights
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, for {count} rows")
    weights = np.where(rated, weights, 1)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("sample_weight must be finite, and not negative")
    if rated.any() and not weights[rated].any():
        raise ValueError("sample_weight must have a weight that is not zero")
    return weights
