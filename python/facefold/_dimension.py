"""Intrinsic dimension and entropy."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from ._bridge import call
from ._inputs import checked, fit_source, group_names, seed_of, source_arrays
from ._keywords import Normalization


class IntrinsicDimension(BaseEstimator):
    """The intrinsic dimension and Rényi entropy of the rows, as ``facefold entropy`` finds them.

    Parameters
    ----------
    n_neighbors : int, optional
        The edges of each row in the graph. The default is 3.
    gamma : float
        The power of the edge lengths.
    dimension : int, optional
        The dimension at which the entropy is given. Set it to compare separate fits.
    normalize : "auto", "none", "unit" or "standard"
        "auto" rescales nothing, but measures the ``Features`` of photos on their
        pooled view at unit length.
    random_state : int, RandomState or None
    progress : bool, optional
        The default shows long work in a terminal or a notebook.

    Attributes
    ----------
    dimension_, entropy_ : float
        The dimension is not rounded, and the entropy is in bits.
    dimension_interval_, entropy_interval_ : (float, float)
        Their 95% intervals.
    alpha_ : float
        The entropy's order.
    result_ : dict
        All that ``facefold entropy --json`` prints, with "groups" if they were given.
    """

    def __init__(
        self,
        n_neighbors: int | None = None,
        *,
        gamma: float = 1.0,
        dimension: int | None = None,
        normalize: Normalization = "auto",
        random_state: Any = 0,
        progress: bool | None = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.gamma = gamma
        self.dimension = dimension
        self.normalize = normalize
        self.random_state = random_state
        self.progress = progress

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Measure X, and each of the groups if a label is given for each row. y is ignored."""
        rows = checked(self, X, ensure_min_samples=2)
        source = fit_source(self, X)
        options = {
            "K": self.n_neighbors,
            "Gamma": self.gamma,
            "Dimension": self.dimension,
            "Groups": group_names(groups, len(rows)),
            "Seed": seed_of(self.random_state),
        }
        self.result_: dict[str, Any] = call(
            "entropy",
            {"Options": options, "Normalize": self.normalize, "Source": source},
            source_arrays(rows, source),
            task="Measuring",
            progress=self.progress,
        ).body
        found = self.result_
        self.dimension_ = float(found["dimension"])
        self.dimension_interval_ = (found["dimension_low"], found["dimension_high"])
        self.entropy_ = float(found["entropy_bits"])
        self.entropy_interval_ = (found["entropy_low"], found["entropy_high"])
        self.alpha_ = float(found["alpha"])
        return self
