"""Classes from a few labels."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils import column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from ._bridge import Array
from ._cells import is_missing, label_text
from ._estimator import GraphEstimator
from ._keywords import Normalization


class GraphClassifier(ClassifierMixin, GraphEstimator):
    """Semi-supervised classification: None or NaN in y marks the unlabelled rows.

    Parameters
    ----------
    unlabeled : optional
        A further value that marks them, such as -1. Pass NaN to say that -1 is
        a class, where most rows have it.
    method, normalize, n_neighbors, width, noise, graph_weight, parameters, views, \
random_state, progress
        As in ``GraphRegressor``.

    Attributes
    ----------
    classes_ : array
    transduction_ : array
        The likeliest class of every row that was fitted, labelled or not.
    label_distributions_ : array of shape (rows, classes)
        Their probabilities.
    notes_, summary_
        As in ``GraphRegressor``.
    """

    _HAS_CLASSES = True

    def __init__(
        self,
        method: str = "auto",
        *,
        unlabeled: Any = None,
        normalize: Normalization = "auto",
        n_neighbors: int = 10,
        width: float | None = None,
        noise: float | None = None,
        graph_weight: float | None = None,
        parameters: Mapping[str, Any] | None = None,
        views: Sequence[int] | None = None,
        random_state: Any = 0,
        progress: bool | None = None,
    ) -> None:
        self.method = method
        self.unlabeled = unlabeled
        self.normalize = normalize
        self.n_neighbors = n_neighbors
        self.width = width
        self.noise = noise
        self.graph_weight = graph_weight
        self.parameters = parameters
        self.views = views
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Learn from the labelled rows, and from where the unlabelled ones lie."""
        self.label_distributions_ = self._probabilities(self._fit(X, y, groups, sample_weight)[0])
        self.transduction_ = self.classes_[self.label_distributions_.argmax(axis=1)]
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each of ``classes_`` for new rows."""
        return self._probabilities(self._estimates(X)[0])

    def predict(self, X: Any) -> Array:
        """Return the likeliest class of new rows."""
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def audit(self) -> NDArray[np.void]:
        """Return the labels, the most surprising first, with the fields index, rating, expected and surprise."""
        findings, label = self._findings(0), {label_text(label): label for label in self.classes_}
        kind = self.classes_.dtype
        fields = [("index", np.intp), ("rating", kind), ("expected", kind), ("surprise", float)]
        return np.array([(row[0], label[row[4]], label[row[5]], row[3]) for row in findings], dtype=fields)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy over the labelled rows."""
        known, labels = self._labels(y)
        weights = None if sample_weight is None else np.asarray(sample_weight)[known]
        return float(accuracy_score(labels, self.predict(X)[known], sample_weight=weights))

    def _probabilities(self, estimates: Array) -> NDArray[np.float64]:
        """The model orders its classes as text, and lacks any whose rows all had the weight 0."""
        column = {name: 3 + k for k, name in enumerate(self._classes)}
        padded = np.column_stack([estimates, np.zeros(len(estimates))])
        return padded[:, [column.get(label_text(label), -1) for label in self.classes_]]

    def _labels(self, y: Any) -> tuple[NDArray[np.bool_], Array]:
        """Return which rows are labelled, and their labels."""
        # NumPy would turn the NaN in a list of strings into the class "nan".
        y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
        y = column_or_1d(y, warn=True)
        known = np.array([not (is_missing(v) or v == self.unlabeled) for v in y], bool)
        labels = y[known]
        return known, np.array(labels.tolist()) if y.dtype == object else labels

    def _targets(self, y: Any) -> tuple[Array, dict[str, Any]]:
        known, labels = self._labels(y)
        # Repeated, or one label for each class would look like a regression target.
        check_classification_targets(np.repeat(labels, 3))
        self.classes_, codes = np.unique(labels, return_inverse=True)
        mostly_minus_one = 2 * np.count_nonzero(labels == -1) > len(known)
        if self.unlabeled is None and mostly_minus_one and len(self.classes_) > 2:
            raise ValueError(
                "most of y is -1: pass unlabeled=-1 if those rows are unlabelled,"
                " or unlabeled=numpy.nan if -1 is a class"
            )
        targets = np.full((len(known), 1), np.nan)
        targets[known, 0] = codes
        names = [label_text(label) for label in self.classes_]
        return targets, {"Names": ["class"], "Classes": names}

    def _finish_loading(self) -> None:
        """A file holds its classes as text, so whole numbers are made numbers again."""
        self.classes_ = np.array(self._classes)
        try:
            numbers = self.classes_.astype(np.int64)
        except (ValueError, OverflowError):
            return
        if np.array_equal(numbers.astype(str), self.classes_):
            self.classes_ = np.sort(numbers)
