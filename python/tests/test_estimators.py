"""The estimators as scikit-learn's users meet them."""

import pickle
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from conftest import Floats, few
from facefold import GraphClassifier, GraphRegressor, IntrinsicDimension

Curve = tuple[Floats, Floats]


@parametrize_with_checks([GraphRegressor(), GraphClassifier(), IntrinsicDimension()])
def test_check_estimator(estimator: Any, check: Any) -> None:
    check(estimator)


def test_scores_and_intervals(curve: Curve) -> None:
    X, truth = curve
    model = GraphRegressor().fit(X[:150], few(truth, 40)[:150])
    assert model.transduction_ == pytest.approx(truth[:150], abs=0.3)
    assert model.predict(X[150:]) == pytest.approx(truth[150:], abs=0.3)
    low, high = model.predict_interval(X[150:]).T
    assert 0.75 < np.mean((low < truth[150:]) & (truth[150:] < high))
    assert np.median(high - low) < 0.5
    assert model.transduction_interval_.shape == (150, 2)
    assert isinstance(model.summary_, dict)
    assert model.summary_["rated"] == 40


def test_parameters_reach_the_solver(curve: Curve) -> None:
    X, truth = curve
    model = GraphRegressor("kernel", width=0.5, parameters={"noise": 0.01}).fit(X, truth)
    gamma = 1 / (2 * 0.5 * 2 * X.var(axis=0).sum())
    oracle = KernelRidge(kernel="rbf", gamma=gamma, alpha=0.01).fit(X, truth - truth.mean())
    assert model.predict(X) == pytest.approx(oracle.predict(X) + truth.mean(), abs=0.02)
    bounded = GraphRegressor(scale=(1, 2)).fit(X, truth.clip(1, 2)).transduction_interval_
    assert (bounded.min(), bounded.max()) == (1, 2)


def test_frames_columns_and_values_far_from_zero(curve: Curve) -> None:
    X, truth = curve
    frame = pd.DataFrame(X + 1e9, columns=list("abcde"))
    y = pd.DataFrame({"up": few(truth, 40), "down": few(-truth[::-1], 40)[::-1]}, dtype="Float64")
    model = GraphRegressor(views=[2, 3]).fit(frame, y)
    assert model.predict(frame) == pytest.approx(np.column_stack([truth, -truth]), abs=0.3)
    assert model.score(frame, y) > 0.95
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("bacde")])


def test_suggest_and_audit_outlive_a_pickle(curve: Curve) -> None:
    X, truth = curve
    y = few(truth, 60)
    y[7] += 2
    model = GraphRegressor().fit(X, y)
    suggested, audit = model.suggest(5), model.audit()
    assert len(set(suggested)) == 5
    assert suggested.min() >= 60
    assert (audit["index"][0], audit["rating"][0], len(audit)) == (7, y[7], 60)
    assert audit["expected"][0] == pytest.approx(truth[7], abs=0.3)

    saved, predicted = pickle.dumps(model), model.predict(X)
    for _ in range(9):  # more than the program remembers
        GraphRegressor("ridge").fit(X, truth)
    copy = pickle.loads(saved)
    assert np.array_equal(copy.predict(X), predicted)
    assert np.array_equal(copy.suggest(5), suggested)
    assert np.array_equal(copy.audit(), audit)


@pytest.mark.parametrize("estimator", [GraphRegressor(), GraphClassifier()])
def test_suggest_before_any_rating(estimator: GraphRegressor, curve: Curve) -> None:
    X, truth = curve
    assert np.ptp(truth[estimator.suggest(6, X)]) > 2
    assert 0 not in estimator.suggest(500, X, few(truth.round(), 1))


def test_grid_search_over_a_pipeline(curve: Curve) -> None:
    X, truth = curve
    pipeline = make_pipeline(StandardScaler(), GraphRegressor("kernel"))
    grid = {"graphregressor__width": [1e-4, 1]}
    search = GridSearchCV(pipeline, grid, cv=KFold(3, shuffle=True, random_state=0), n_jobs=2)
    search.fit(X, few(truth, 40))
    assert search.best_params_ == {"graphregressor__width": 1}
    assert search.best_score_ > 0.95


@pytest.mark.parametrize(
    ("classes", "gap", "unlabeled"),
    [([2, 10], np.nan, None), (["cat", "dog"], None, None), (["a", "b"], np.nan, None), ([0, 1], -1, -1)],
)
def test_classes(classes: list[Any], gap: Any, unlabeled: Any) -> None:
    side = np.arange(80) % 2
    X = np.random.default_rng(0).normal(size=(80, 3)) + 8 * side[:, np.newaxis]
    truth = [classes[k] for k in side]
    y = truth[:4] + [gap] * 76
    model = GraphClassifier(unlabeled=unlabeled).fit(X, y)
    assert model.classes_.tolist() == classes
    assert model.transduction_.tolist() == model.predict(X).tolist() == truth
    assert model.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert model.score(X, y) == 1


def test_dimension_of_a_flat_square() -> None:
    square = np.random.default_rng(0).uniform(0, 4, (2000, 2))
    found = IntrinsicDimension().fit(np.pad(square, [(0, 0), (0, 3)]), groups=np.arange(2000) % 2)
    assert found.dimension_ == pytest.approx(2, abs=0.2)
    assert found.entropy_ == pytest.approx(np.log2(16), abs=0.2)
    assert [group["name"] for group in found.result_["groups"]] == ["0", "1"]


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (GraphRegressor(), [1, 2] + [np.nan] * 8, "at least 3"),
        (GraphRegressor("magic"), range(10), "magic"),
        (GraphRegressor(n_neighbors=0), range(10), "neighbours"),
        (GraphRegressor(parameters={"widht": 1}), range(10), "widht"),
        (GraphRegressor(parameters={"width": "wide"}), range(10), "width takes a number"),
        (GraphRegressor(views=[1, 1]), range(10), "add up to 5"),
        (GraphClassifier(), [0, 1] + [-1] * 8, "unlabeled=-1"),
    ],
)
def test_mistakes_are_explained(estimator: Any, y: Any, message: str, curve: Curve) -> None:
    with pytest.raises(ValueError, match=message):
        estimator.fit(curve[0][:10], list(y))
