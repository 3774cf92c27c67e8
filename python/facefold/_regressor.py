"""Scores from a few ratings."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_array

from ._bridge import Array
from ._estimator import GraphEstimator
from ._keywords import Normalization

Floats = NDArray[np.float64]

_ONE_SD = 0.6827  # the share of a normal distribution within it
_FINDING = np.dtype([("index", np.intp), ("rating", float), ("expected", float), ("surprise", float)])


class GraphRegressor(RegressorMixin, GraphEstimator):
    """Semi-supervised regression: NaN in y marks the rows that are unrated.

    Parameters
    ----------
    method : str
        "auto" chooses among the methods and tunes everything on the ratings.
        The others are those of ``facefold score --method``.
    normalize : "auto", "none", "unit" or "standard"
    n_neighbors : int
        The neighbours of each row in the graph.
    width, noise, graph_weight : float, optional
        The kernel's width, a rating's noise and the graph's weight. None is tuned.
    parameters : dict, optional
        A method's further parameters, by their names in ``summary_``.
    views : list of int, optional
        The widths of the views that lie side by side in X. ``Features`` know theirs.
    scale : (float, float), optional
        Bounds for the ratings, the scores and the intervals.
    extremes : bool
        Weighs the highest and lowest ratings more.
    random_state : int, RandomState or None
    progress : bool, optional
        The default shows long work in a terminal or a notebook.

    Attributes
    ----------
    transduction_ : array, shaped like y
        The score of every row that was fitted, rated or not.
    transduction_interval_ : array, with a further axis of 2
        Their 90% intervals.
    notes_ : array of str
        Why a row's score is doubtful, or "".
    summary_ : dict, or a list of them for several columns
        The method, its parameters and its leave-one-out accuracy; "text" says it in words.
    """

    _HAS_CLASSES = False

    def __init__(
        self,
        method: str = "auto",
        *,
        normalize: Normalization = "auto",
        n_neighbors: int = 10,
        width: float | None = None,
        noise: float | None = None,
        graph_weight: float | None = None,
        parameters: Mapping[str, Any] | None = None,
        views: Sequence[int] | None = None,
        scale: tuple[float, float] | None = None,
        extremes: bool = False,
        random_state: Any = 0,
        progress: bool | None = None,
    ) -> None:
        self.method = method
        self.normalize = normalize
        self.n_neighbors = n_neighbors
        self.width = width
        self.noise = noise
        self.graph_weight = graph_weight
        self.parameters = parameters
        self.views = views
        self.scale = scale
        self.extremes = extremes
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the rated rows, and from where the unrated ones lie.

        y may have several columns, which help each other where they are related.
        groups, such as the person shown, keeps a row from being judged by its own group.
        A row with twice the sample_weight counts as one given twice: its rating is taken to be less noisy.
        """
        estimates = self._shaped(self._fit(X, y, groups, sample_weight))
        self.transduction_ = estimates[..., 0]
        self.transduction_interval_ = estimates[..., 1:]
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return the scores of new rows and, if asked, the standard deviation of a rating about each."""
        if not return_std:
            return self._shaped(self._estimates(X))[..., 0]
        scores, low, high = np.moveaxis(self._shaped(self._estimates(X, _ONE_SD)), -1, 0)
        if self.scale is None:
            return scores, (high - low) / 2
        return scores, np.maximum(high - scores, scores - low)  # an end of the scale cuts one side short

    def predict_interval(self, X: Any, level: float = 0.9) -> Floats:
        """Return intervals that hold this share of the ratings of new rows: the last axis is low, high."""
        if not 0 < level < 1:
            raise ValueError(f"level is a share between 0 and 1, such as 0.95, not {level}")
        return self._shaped(self._estimates(X, level))[..., 1:]

    def audit(self, column: int = 0) -> NDArray[np.void]:
        """Return the ratings, the most surprising first.

        The fields are index, rating, expected and surprise; a data frame takes them as columns.
        """
        return np.array([tuple(row[:4]) for row in self._findings(column)], dtype=_FINDING)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return R² over the rated rows, averaged over the columns of y."""
        given, found = _ratings(y), self.predict(X)
        given, found = given.reshape(len(given), -1), found.reshape(len(found), -1)
        weights = np.ones(len(given)) if sample_weight is None else np.asarray(sample_weight)
        columns = zip(given.T, found.T, ~np.isnan(given.T), strict=True)
        scores = [r2_score(a[r], b[r], sample_weight=weights[r]) for a, b, r in columns]
        return float(np.mean(scores))

    def _shaped(self, columns: list[Array]) -> Floats:
        estimates = np.stack([column[:, :3] for column in columns], axis=1)
        return estimates[:, 0] if self._one_dimensional else estimates

    def _targets(self, y: Any) -> tuple[Array, dict[str, Any]]:
        ratings = _ratings(y)
        self._one_dimensional = ratings.ndim == 1
        ratings = ratings.reshape(len(ratings), -1)
        count = ratings.shape[1]
        names = ["rating"] if count == 1 else [f"rating{k + 1}" for k in range(count)]
        return ratings, {"Names": [str(name) for name in getattr(y, "columns", names)]}

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings() | {"Extremes": self.extremes}
        if self.scale is not None:
            low, high = self.scale
            settings["Scale"] = {"min": low, "max": high}
        return settings

    def _finish_loading(self) -> None:
        self._one_dimensional = len(self._columns) == 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _ratings(y: Any) -> Floats:
    ratings: Floats = check_array(
        y,
        dtype=np.float64,
        copy=True,  # the fit may be repeated from it, after the caller has added ratings
        ensure_2d=False,
        ensure_all_finite="allow-nan",
        input_name="y",
    )
    return ratings
