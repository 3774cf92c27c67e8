"""What users of scikit-learn reach for."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from conftest import draw_discs, few
from facefold import GraphClassifier, GraphRegressor, PhotoEmbedder, find_photos


def test_light_ratings_count_for_less(curve):
    X, truth = curve
    y, weights = few(truth, 80), np.ones(200)
    y[40:80] += 1
    weights[40:80] = 0.001
    weights[5] = weights[100] = 0
    plain, weighted = GraphRegressor().fit(X, y), GraphRegressor().fit(X, y, sample_weight=weights)
    assert abs(weighted.transduction_ - truth)[80:].mean() < 0.1
    assert 0.3 < abs(plain.transduction_ - truth)[80:].mean()
    assert set(weighted.audit()["index"]) == set(range(80)) - {5}
    assert weighted.suggest(5).min() >= 80


@pytest.mark.parametrize("level", [0.5, 0.8, 0.95])
def test_intervals_and_deviations_at_other_levels(level):
    random = np.random.default_rng(0)
    X = random.normal(size=(2300, 4))
    y = X[:, 0] + random.normal(0, 0.5, len(X))
    model = GraphRegressor().fit(X[:300], y[:300])
    low, high = model.predict_interval(X[300:], level).T
    assert ((low <= y[300:]) & (y[300:] <= high)).mean() == pytest.approx(level, abs=0.05)
    assert model.predict(X[300:], return_std=True)[1].mean() == pytest.approx(0.5, rel=0.12)


def test_a_wrong_label_is_found(curve):
    X, place = curve
    labels, wrong = (place > 1.5).astype(int), place.argmax()
    labels[wrong] = 0
    assert GraphClassifier().fit(X, labels).audit()[0].tolist()[:3] == (wrong, 0, 1)


def test_the_embedder_gives_frames(tmp_path):
    y = few(draw_discs(tmp_path / "photos", 30), 15)
    names, embedder = find_photos(tmp_path / "photos"), PhotoEmbedder("pixels", folder=tmp_path / "photos")
    want = GraphRegressor().fit(embedder.transform(names), y).transduction_
    pipeline = make_pipeline(embedder, GraphRegressor()).set_output(transform="pandas").fit(names, y)
    assert embedder.transform(names).columns[-1] == "pixels[4095]"
    np.testing.assert_array_equal(pipeline[-1].transduction_, want)
