"""Photos, features and models pass between Python and the program."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from conftest import Floats, draw_discs, few, run
from facefold import (
    GraphClassifier,
    GraphRegressor,
    IntrinsicDimension,
    PhotoEmbedder,
    find_photos,
    read_features,
)


def table(*arguments: object) -> pd.DataFrame:
    return pd.read_csv(io.StringIO(run(*arguments)))


def test_a_pipeline_s_model_scores_photos_in_the_program(tmp_path: Path) -> None:
    photos, model = tmp_path / "photos", tmp_path / "discs.facefold"
    radii, names = draw_discs(photos, 40), find_photos(photos)
    pipeline = clone(make_pipeline(PhotoEmbedder("pixels", folder=photos), GraphRegressor()))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(names, few(radii, 20))))
    scores = pipeline.predict(pd.DataFrame({"photo": names}))
    assert np.corrcoef(scores, radii)[0, 1] > 0.95

    pipeline[-1].save(model)
    assert table("predict", model, photos)["score"].to_numpy() == pytest.approx(scores, rel=1e-4)
    other = PhotoEmbedder("pixels", folder=photos).transform(names)
    assert other.source is not None
    other.source["views"][0]["encoder"]["crop"] = "face"
    with pytest.raises(ValueError, match="do not match"):
        pipeline[-1].predict(other)


def test_the_program_s_models_predict_in_python(tmp_path: Path, curve: tuple[Floats, Floats]) -> None:
    X, truth = pd.DataFrame(curve[0], columns=list("abcde")), curve[1]
    features, ratings, model = tmp_path / "x.csv", tmp_path / "y.csv", tmp_path / "m.facefold"
    X.to_csv(features, index=False)
    sides = np.where(truth > 1.5, 10, 9)
    pd.DataFrame({"rating": truth, "class": sides})[:40].to_csv(ratings, index_label="id")

    run("score", features, "--ratings", ratings, "--column", "rating", "--save", model)
    regressor, want = GraphRegressor.load(model), table("predict", model, features)
    assert regressor.predict(X) == pytest.approx(want["score"].to_numpy(), abs=1e-3)
    assert regressor.predict_interval(X) == pytest.approx(want[["low", "high"]].to_numpy(), abs=1e-3)
    assert GraphRegressor().fit(X, few(truth, 40)).predict(X) == pytest.approx(regressor.predict(X))
    with pytest.raises(ValueError, match="holds no ratings"):
        regressor.audit()
    with pytest.raises(ValueError, match="GraphRegressor"):
        GraphClassifier.load(model)

    run("score", features, "--ratings", ratings, "--column", "rating,class", "--save", model)
    assert GraphRegressor.load(model).score(X, truth) > 0.95
    assert GraphClassifier.load(model).score(X, sides) > 0.9

    model.write_bytes(model.read_bytes()[:-9])
    with pytest.raises(ValueError, match=r"m\.facefold.*damaged"):
        GraphRegressor.load(model)
    with pytest.raises(FileNotFoundError):
        regressor.save(tmp_path / "absent" / "m.facefold")


def test_features_match_the_program_s(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    draw_discs(tmp_path / "photos", 30)
    monkeypatch.chdir(tmp_path)
    run("embed", "photos", "--encoder", "pixels", "-o", "f.npz")
    ids, features = read_features("f.npz")
    embedded = PhotoEmbedder("pixels").transform([Path("photos", name) for name in ids])
    assert np.array_equal(embedded, features)
    assert np.array_equal(features, np.load("f.npz")["pixels"])
    assert embedded.source == features.source
    found = IntrinsicDimension(normalize="unit").fit(features).dimension_
    assert found == json.loads(run("entropy", "f.npz", "--normalize", "unit", "--json"))["dimension"]

    kept = [features[2:], features[[1, 2], ...], features.copy(), pickle.loads(pickle.dumps(features))]
    assert all(part.source == features.source for part in kept + train_test_split(features))
    changed = [features[:, ::-1], features[..., ::-1], features * 2, features.T, features[0]]
    features += 1
    assert all(getattr(part, "source", None) is None for part in [*changed, features])


def test_unreadable_photos(tmp_path: Path) -> None:
    draw_discs(tmp_path / "photos", 1)
    (tmp_path / "photos" / "cut.pgm").write_bytes(b"P5 64 64 255\n")
    names, embedder = ["000.pgm", "cut.pgm", "gone.pgm"], PhotoEmbedder("pixels", folder=tmp_path / "photos")
    with pytest.raises(ValueError, match=r"2 of 3 .*cut\.pgm"):
        embedder.transform(names)
    with pytest.warns(UserWarning, match="2 of 3"):
        features = embedder.set_params(on_error="nan").transform(names)
    assert np.isnan(features).all(axis=1).tolist() == [False, True, True]
    assert list(embedder.write(names, tmp_path / "f.parquet")) == names[1:]
    assert np.array_equal(read_features(tmp_path / "f.parquet")[1], features, equal_nan=True)
    with pytest.raises(ValueError, match="find_photos"):
        embedder.transform(tmp_path)
