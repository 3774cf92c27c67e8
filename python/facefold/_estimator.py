"""What the regressor and the classifier share."""

import os
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from ._bridge import Array, Reply, StrPath, bytes_array, call, path_array
from ._features import source_of
from ._inputs import (
    checked,
    fit_source,
    group_names,
    seed_of,
    source_arrays,
    view_arrays,
)
from ._keywords import Normalization
from ._weights import distinct_rows


@dataclass(repr=False)
class Request:
    """A body, and the arrays that go with it if the program has forgotten its key."""

    body: dict[str, Any]
    arrays: dict[str, Array]
    key: str = field(default_factory=lambda: uuid.uuid4().hex)
    # The caller's row for each that was sent, unless those are the same.
    rows: Array | None = None

    def original(self, rows: Any) -> NDArray[np.intp]:
        places = np.array(rows, dtype=np.intp)
        return places if self.rows is None else self.rows[places]


class GraphEstimator(BaseEstimator):
    """The fitted state is the model's file, and the request that made it."""

    _HAS_CLASSES: bool

    method: str
    normalize: Normalization
    n_neighbors: int
    parameters: Mapping[str, Any] | None
    views: Sequence[int] | None
    random_state: Any
    progress: bool | None

    def _targets(self, y: Any) -> tuple[Array, dict[str, Any]]:
        """Return y as a matrix with NaN for gaps, and its part of the request."""
        raise NotImplementedError

    def _settings(self) -> dict[str, Any]:
        named = {name: getattr(self, name) for name in ("width", "noise", "graph_weight")}
        parameters = {name: value for name, value in named.items() if value is not None}
        return {
            "Method": self.method,
            "Normalize": self.normalize,
            "Neighbors": self.n_neighbors or -1,  # 0 would mean the default
            "Parameters": {**(self.parameters or {}), **parameters},
            "Seed": seed_of(self.random_state),
        }

    def _request(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Request:
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        rows = checked(self, X, ensure_min_samples=2)
        targets, body = self._targets(y)
        check_consistent_length(rows, targets)
        body["Source"] = fit_source(self, X, self.views)
        names, arrays, kept = group_names(groups, len(rows)), {}, None
        if weighted := distinct_rows(rows, targets, names, sample_weight):
            kept, arrays["weights"] = weighted[0], weighted[1][np.newaxis]
            rows, targets, names = rows[kept], targets[kept], names and [names[row] for row in kept]
        body["Settings"] = self._settings() | {"Groups": names}
        return Request(body, source_arrays(rows, body["Source"]) | arrays | {"y": targets}, rows=kept)

    def _fit(self, X: Any, y: Any, groups: Any, sample_weight: Any) -> list[Array]:
        """Return each column's estimates for the rows of X."""
        self.__dict__.pop("_model", None)  # a failed fit leaves no older model behind
        training = self._request(X, y, groups, sample_weight)
        if self._HAS_CLASSES:
            codes = training.arrays["y"]
            if len(found := [training.body["Classes"][int(k)] for k in np.unique(codes[~np.isnan(codes)])]) < 2:
                raise ValueError(f"y must label at least 2 classes, and has {found}")
        body = training.body | {"Key": training.key}
        reply = call("fit", body, training.arrays, task="Fitting", progress=self.progress)
        self._training: Request | None = training
        self._adopt(
            Request({}, {"model": reply.arrays["model"]}, training.key),
            reply.body,
            range(len(reply.body["columns"])),
        )
        estimates = [reply.arrays[f"estimates{c}"] for c in self._columns]
        self.notes_ = np.array(reply.texts("notes0"), dtype=object)
        if training.rows is not None:  # the model speaks for the rows that were not sent
            reply = self._predict(X, 0.9)
            sent, estimates = estimates, [reply.arrays[f"estimates{c}"] for c in self._columns]
            for every, some in zip(estimates, sent, strict=True):
                every[training.rows] = some
            self.notes_ = np.array(reply.texts("notes0"), dtype=object)
        return estimates

    def _adopt(self, model: Request, about: Any, columns: Sequence[int]) -> None:
        self._model, self._widths, self._columns = model, about["widths"], list(columns)
        self._knows_source = any("encoder" in view or "header" in view for view in about["source"]["views"] or [])
        chosen = [about["columns"][c] for c in columns]
        summaries = [c["summary"] | {"text": " ".join(c["sentences"])} for c in chosen]
        self.summary_ = summaries[0] if len(summaries) == 1 else summaries
        self._classes: list[str] = chosen[0]["classes"]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _ask(self, kind: str, kept: Request, body: dict[str, Any], arrays: dict[str, Array]) -> Reply:
        """Ask about what the program should still have, and else send that too."""
        body = body | {"Key": kept.key}
        task = f"{kind.capitalize()}ing"
        try:
            return call(kind, body, arrays, task=task, progress=self.progress)
        except LookupError:
            body, arrays = kept.body | body, kept.arrays | arrays
        return call(kind, body, arrays, task=task, progress=self.progress)

    def _estimates(self, X: Any, level: float = 0) -> list[Array]:
        """Return each column's matrix of score, low, high and probabilities."""
        reply = self._predict(X, level)
        return [reply.arrays[f"estimates{c}"] for c in self._columns]

    def _predict(self, X: Any, level: float) -> Reply:
        check_is_fitted(self)
        rows, source = checked(self, X, reset=False), source_of(X) if self._knows_source else None
        views = source_arrays(rows, source) if source else view_arrays(rows, self._widths)
        return self._ask("predict", self._model, {"Source": source, "Level": level}, views)

    def _fitted_request(self, job: str) -> Request:
        check_is_fitted(self)
        if self._training is None:
            raise ValueError(f"a saved model holds no ratings: {job} needs a fit")
        return self._training

    def _findings(self, column: int) -> list[list[Any]]:
        """Return each rating's row, value, expected value, surprise, class and expected class."""
        request = self._fitted_request("audit")
        findings = self._ask("audit", request, {"Column": self._columns[column]}, {}).body
        return [[request.original(row), *rest] for row, *rest in findings]

    def suggest(self, n: int = 10, X: Any = None, y: Any = None, *, column: int = 0) -> NDArray[np.intp]:
        """Return up to n unrated rows to rate next, best first.

        They are rows of the X that was fitted. Given X, and y if anything is
        rated yet, they are rows of that: this needs no fit and no ratings.
        """
        if n < 1:
            raise ValueError(f"n must be at least 1, not {n}")
        if X is None:
            request, column = self._fitted_request("suggest"), self._columns[column]
        else:
            y = np.full(np.shape(X)[0], np.nan) if y is None else y
            request = clone(self)._request(X, y)
            column = range(request.arrays["y"].shape[1])[column]
        return request.original(self._ask("suggest", request, {"Column": column, "Count": n}, {}).body)

    def _model_file(self) -> Array:
        """Return the bytes that ``save`` writes."""
        check_is_fitted(self)
        return self._model.arrays["model"]

    def save(self, path: StrPath) -> None:
        """Write the model in the file format of ``facefold score --save``."""
        arrays = {"model": self._model_file(), "path": path_array(path)}
        call("save", {}, arrays, task="Saving", progress=self.progress)

    @classmethod
    def load(cls, path: StrPath, column: str | None = None) -> Self:
        """Open a model that the program or ``save`` wrote, ready to predict.

        column picks one of several that the model estimates.
        """
        model = Request({}, {"model": bytes_array(Path(path).read_bytes())})
        self = cls()
        try:
            about = self._ask("open", model, {}, model.arrays).body
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)}: {error}") from None
        names = [c["summary"].get("name", "") for c in about["columns"]]
        columns = [
            k
            for k, c in enumerate(about["columns"])
            if bool(c["classes"]) == cls._HAS_CLASSES and column in (None, names[k])
        ]
        if not columns or (cls._HAS_CLASSES and len(columns) > 1):
            raise ValueError(
                f"{os.fspath(path)} estimates {names}: open scores with GraphRegressor"
                " and classes with GraphClassifier, and choose with column=NAME"
            )
        self._training, self.n_features_in_ = None, sum(about["widths"])
        views = about["source"]["views"] or []
        header = [name for view in views for name in view.get("header", [])]
        if len(header) == self.n_features_in_:
            self.feature_names_in_ = np.array(header, dtype=object)
        self._adopt(model, about, columns)
        self._finish_loading()
        return self

    def _finish_loading(self) -> None:
        raise NotImplementedError
