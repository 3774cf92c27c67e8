"""The functions named after the commands give the program's results, from whatever a notebook holds."""

import io
import json
import tempfile
import urllib.request
from pathlib import Path

import nbclient
import nbformat
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

import facefold
from conftest import draw_discs, few, run

PIXELS = {"encoder": "pixels"}


@pytest.fixture
def radii(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    radii = draw_discs(Path("photos"), 48)
    Path("photos/047.pgm").write_bytes(Path("photos/046.pgm").read_bytes())
    names = [f"{k:03}.pgm" for k in range(48)]
    pd.DataFrame({"id": names, "rating": radii})[:30].to_csv("ratings.csv", index=False)
    pd.DataFrame({"id": names, "size": np.where(radii > 16, "big", "small")}).to_csv("by.csv", index=False)
    run("score", "photos", "--encoder", "pixels", "--ratings", "ratings.csv", "-o", "scores.csv", "--save", "model")
    return radii


def assert_like_the_program(frame, line):
    run(*line.split(), "-o", "want.csv", "--force")
    got = pd.read_csv(io.StringIO(frame.to_csv(index=False)))
    pd.testing.assert_frame_equal(got, pd.read_csv("want.csv"), check_dtype=False)
    assert len(frame) > 0


def test_raters_gives_typed_columns() -> None:
    random = np.random.default_rng(0)
    features = random.standard_normal((60, 3))
    tastes = {"ann": 1, "bob": 1, "cy": 1, "dee": -1}
    rows = [(who, i, sign * features[i, 0] + 0.3 * random.normal()) for who, sign in tastes.items() for i in range(40)]
    raters = facefold.raters(features, pd.DataFrame(rows, columns=["rater", "id", "rating"]))
    assert raters["rater"][raters["suspect"]].tolist() == ["dee"]
    assert raters["count"].tolist() == [40] * 4


def test_each_job_gives_the_programs_table(radii):
    ratings, scores, by = (pd.read_csv(f"{name}.csv") for name in ("ratings", "scores", "by"))
    rated = "photos --encoder pixels --ratings ratings.csv"
    enrolled = facefold.enroll("gallery", "photos", by=by, **PIXELS)
    assert enrolled["photos"].sum() >= 47
    for frame, line in [
        (facefold.score("photos", ratings, scale=(0, 30), seed=3, **PIXELS), f"score {rated} --scale 0,30 --seed 3"),
        (facefold.predict("model", Path("photos")), "predict model photos"),
        (facefold.suggest("photos", "ratings.csv", n=5, **PIXELS), f"suggest {rated} -n 5"),
        (facefold.audit("photos", "ratings.csv", **PIXELS), f"audit {rated}"),
        (facefold.evaluate("photos", ratings, rated=[10, 20], repeats=2, **PIXELS), f"evaluate {rated} --rated 10,20 --repeats 2"),
        (facefold.explain("photos", ratings, by=by, **PIXELS), f"explain {rated} --by by.csv"),
        (facefold.duplicates("photos", **PIXELS), "duplicates photos --encoder pixels"),
        (facefold.select("photos", scores, top=3, **PIXELS), "select photos --encoder pixels --scores scores.csv --top 3"),
        (facefold.stars("photos", scores), "stars photos --scores scores.csv"),
        (facefold.people("photos", **PIXELS), "people photos --encoder pixels"),
        (facefold.people("photos", by=by, **PIXELS), "people photos --encoder pixels --by by.csv"),
        (facefold.identify("gallery", "photos"), "identify gallery photos"),
    ]:  # fmt: skip
        assert_like_the_program(frame, line)
    want = json.loads(run("entropy", "photos", "--encoder", "pixels", "--json"))
    assert facefold.entropy("photos", **PIXELS)["dimension"].tolist() == [want["dimension"]]


def test_photos_in_any_form(radii):
    paths, want = sorted(Path("photos").iterdir()), pd.read_csv("scores.csv")["score"]
    images, data, y = [Image.open(path) for path in paths], [path.read_bytes() for path in paths], few(radii, 30)
    pairs = [{"bytes": content, "path": None} for content in data]
    pq.write_table(pa.table({"image": pairs, "label": pa.array(y, from_pandas=True)}), "set.parquet")
    named = [{"bytes": content, "path": path.name} for content, path in zip(data, paths, strict=True)]
    pq.write_table(pa.table({"image": named}), "named.parquet", row_group_size=7)
    frame = pd.DataFrame({"picture": images, "rating": y})
    for scores in [
        facefold.score(images, y, **PIXELS),
        facefold.score(data, list(y), **PIXELS),
        facefold.score(paths, "ratings.csv", **PIXELS),
        facefold.score("set.parquet", "set.parquet", column="label", **PIXELS),
        facefold.score("named.parquet", "ratings.csv", **PIXELS),
        facefold.score(pl.read_parquet("set.parquet"), y, **PIXELS),
        facefold.score(pq.read_table("named.parquet"), "ratings.csv", **PIXELS),
        facefold.score(frame, frame["rating"], **PIXELS),
        facefold.score(facefold.embed("photos", **PIXELS), "ratings.csv"),
        facefold.predict("model", "named.parquet"),
        facefold.predict("model", facefold.PhotoEmbedder("pixels").transform(images)),
    ]:
        np.testing.assert_allclose(scores["score"], want, rtol=1e-4)


def test_features_and_ratings_in_any_form(curve):
    X, y = curve[0].astype(np.float32), few(curve[1], 40)
    want, names = facefold.GraphRegressor().fit(X, y).transduction_, [f"p{k}" for k in range(len(X))]
    frame = pd.DataFrame({"name": names, "embedding": list(X), "rating": y})
    polars = pl.DataFrame({"name": names, "embedding": X, "rating": y})
    for inputs, ratings, options, ids in [
        (X, y, {}, range(len(X))),
        (X, dict(enumerate(y[:40])), {}, range(len(X))),
        (frame["embedding"], frame["rating"].dropna(), {}, range(len(X))),
        (polars["embedding"], polars["rating"], {}, range(len(X))),
        (pd.DataFrame(X, index=names), pd.Series(y, index=names)[::-1], {}, names),
        (pd.DataFrame(X, index=range(500, 700)), pd.Series(y[:40], index=range(500, 540)), {}, range(500, 700)),
        (frame, frame, {"column": "rating"}, names),
        (polars, polars["name", "rating"], {}, names),
    ]:
        scores = facefold.score(inputs, ratings, **options)
        assert scores["id"].tolist() == list(ids)
        np.testing.assert_allclose(scores["score"], want, rtol=1e-3, atol=1e-3)
    for column in (frame["embedding"], frame[["embedding"]], polars["embedding"], polars.select("embedding")):
        np.testing.assert_array_equal(facefold.GraphRegressor().fit(column, y).transduction_, want)


def test_raters_comparisons_distributions_and_classes(curve):
    X, y = curve
    random = np.random.default_rng(0)
    a, b = random.permutation(200)[:160].reshape(2, -1)
    long = pd.DataFrame({"item": np.repeat(a, 3), "who": ["ann", "bo", "cy"] * 80})
    long["rating"] = y[long["item"]] + random.normal(0, 0.3, 240)
    pairs = pd.DataFrame({"winner": np.where(y[a] > y[b], a, b), "loser": np.where(y[a] > y[b], b, a)})
    counts = pd.DataFrame([np.bincount(random.binomial(4, y[k].clip(0, 3) / 3, 20), minlength=5) for k in a])
    counts = counts.set_axis([1, 2, 3, 4, 5], axis=1).set_axis(pd.Index(a, name="id"))
    for ratings, options in [
        (long, {"rater_column": "who"}),
        (pairs, {}),
        (list(pairs.itertuples(index=False)), {"as_": "ranking"}),
        (counts, {"as_": "distribution"}),
        (counts.reindex(range(200)).to_numpy(), {}),
    ]:
        assert np.corrcoef(facefold.score(X, ratings, **options)["score"], y)[0, 1] > 0.9
    assert facefold.score(X, long, rater_column="who").attrs["summary"]["agreement"]["raters"] == 3
    labels = np.where(y > 1.5, "far", "near")
    assert (facefold.score(X, [*labels[:40], *[None] * 160])["score"] == labels).mean() > 0.9


def test_values_land_on_their_own_rows(curve):
    X, y = curve[0], few(curve[1], 150)
    order = np.random.default_rng(0).permutation(200)
    frame, ratings = pd.DataFrame(X, columns=list("abcde")), pd.Series(y)
    shuffled, levels = frame.iloc[order], pd.MultiIndex.from_arrays([order // 4, order % 4])
    for inputs, given, want in [
        (shuffled, ratings.iloc[order], y[order]),
        (shuffled, ratings.dropna(), y[order]),
        (shuffled, y[order], y[order]),
        (shuffled.rename_axis("subject"), ratings.rename_axis("subject")[::-1], y[order]),
        (frame.assign(id=np.arange(1, 201)), ratings[:150], y),
        (frame.set_axis(levels), ratings.set_axis(levels)[::-1], y),
        (X[50:], ratings[50:], y[50:]),
        (frame.assign(beauty=y), "beauty", y),
    ]:
        scores = facefold.score(inputs, given)
        np.testing.assert_array_equal(scores["rating"], want)
        assert scores.index.equals(getattr(inputs, "index", scores.index))
    for inputs, given in [(shuffled, ratings), (X[order], ratings.iloc[order])]:
        with pytest.raises(ValueError, match="to_numpy"):
            facefold.score(inputs, given)


def test_ratings_are_no_features(curve):
    frame = pd.DataFrame(curve[0], columns=list("abcde")).assign(noise=np.random.default_rng(1).normal(size=200))
    for ratings in (frame["noise"], frame["noise"].to_numpy(), frame[["noise"]].rename_axis("id").reset_index()):
        with pytest.warns(UserWarning, match="no better than their mean"):
            facefold.score(frame, ratings)


def test_mistakes_are_worded_for_python(radii):
    with pytest.raises(TypeError, match="rater_colum"):
        facefold.score("photos", "ratings.csv", rater_colum="who")
    with pytest.raises(ValueError, match="pass force"):
        facefold.suggest("photos", output="ratings.csv", **PIXELS)
    with pytest.raises(FileNotFoundError):
        facefold.score("fotos", "ratings.csv")
    with pytest.warns(UserWarning, match="No item for 1 rating in ratings:"):
        facefold.score("photos", pd.read_csv("ratings.csv").replace("000.pgm", "other.pgm"), **PIXELS)


@pytest.mark.parametrize(
    ("job", "keywords", "message"),
    [
        ("select", {"top": "many"}, "^top takes a whole number"),
        ("select", {"copy_to": "a", "link_to": "b"}, "^copy_to does not go with link_to"),
        ("select", {"top": 3}, "^scores is missing"),
        ("score", {"ratings": "ratings.csv", "scale": (1, 5)}, "outside scale 1,5; if it means unrated, pass missing"),
        ("score", {"ratings": "ratings.csv", "as_": "list"}, '^as_ "list"'),
        ("score", {"ratings": "ratings.csv", "save": "ratings.csv"}, "^save ratings.csv is also an input"),
        ("score", {"ratings": "ratings.csv", "output": "scores.doc"}, "^output: scores.doc"),
        ("evaluate", {"ratings": "ratings.csv", "strangers": 2}, "^strangers goes with identify"),
        ("suggest", {"n": 0}, "^n must be at least 1"),
    ],
)
def test_refusals_name_keywords(radii, job, keywords, message):
    with pytest.raises(ValueError, match=message):
        getattr(facefold, job)("photos", **keywords, **PIXELS)


def test_a_project_serves_for_ratings_and_scores(radii):
    scores = facefold.score("photos", "ratings.csv", **PIXELS)
    assert scores.columns[-1] == "fingerprint"
    embedded = facefold.embed("photos", **PIXELS)
    assert facefold.score(embedded, "ratings.csv")["fingerprint"].equals(scores["fingerprint"])
    Path("mine").mkdir()
    Path("mine/project.json").write_text('{"format": 1}')
    scores[["id", "rating", "fingerprint"]].dropna().to_csv("mine/ratings.csv", index=False)
    np.testing.assert_allclose(facefold.score("photos", project="mine", **PIXELS)["score"], scores["score"])
    Path("mine").rename("photos/facefold")
    best = facefold.select("photos", top=3, **PIXELS)
    assert best["id"].tolist() == facefold.select("photos", scores, top=3, **PIXELS)["id"].tolist()


def test_earlier_picks_need_add_or_replace(radii):
    scores = facefold.score("photos", "ratings.csv", **PIXELS)
    facefold.select("photos", scores, top=3, copy_to="best", keep_duplicates=True)
    with pytest.raises(ValueError, match="give add to keep them, or replace to take them back"):
        facefold.select("photos", scores, top=1, copy_to="best", keep_duplicates=True)
    best = facefold.select("photos", scores, top=1, copy_to="best", keep_duplicates=True, replace=True)
    assert [path.name for path in Path("best").glob("*.pgm")] == best["id"].tolist()


def test_several_folders_are_more_items(radii):
    draw_discs(Path("more"), 5)
    folders = ["photos", "more"]
    scores = facefold.predict("model", folders)
    assert len(scores) == 53
    assert len(facefold.select(folders, scores, top=4, **PIXELS)) == 4
    assert {"more/000.pgm", "photos/000.pgm"} <= set(facefold.duplicates(folders, **PIXELS)["id"])
    assert len(facefold.stars(folders, scores)) == 53
    assert len(facefold.entropy(folders, **PIXELS)) == 1


def test_what_is_in_memory_needs_no_temporary_file(radii, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "absent")
    images, y = [Image.open(path) for path in sorted(Path("photos").iterdir())], few(radii, 30)
    model = facefold.GraphRegressor().fit(facefold.PhotoEmbedder("pixels").transform(images), y)
    assert len(facefold.predict(model, facefold.embed(images, **PIXELS))) == 48
    assert "Highest scores" in facefold.report(images, y, **PIXELS).html


def test_columns_are_typed_by_what_they_hold(curve):
    X, y = curve
    sides = pd.Series((y > 1.5).astype(int), dtype="category")[:60]
    assert set(facefold.score(X, sides)["score"]) == {0, 1}
    twice = pd.DataFrame(np.vstack([X, X[:2]]), index=range(500, 702))
    found = facefold.duplicates(twice)
    assert found[["id", "set", "keep", "best"]].dtypes.tolist() == [np.int64, np.int64, bool, bool]
    assert {500, 700} <= set(found["id"])


def test_a_frames_columns_are_read_as_a_files_are(curve, tmp_path):
    frame = pd.DataFrame(curve[0], columns=list("abcde"))
    frame = frame.assign(uuid=np.arange(1000, 1200), site=["north", "south"] * 100)
    frame.to_parquet(tmp_path / "frame.parquet")
    ratings = dict(zip(frame["uuid"], curve[1][:40], strict=False))
    with pytest.warns(UserWarning, match='not taken as features: "site"'):
        got, want = (facefold.score(inputs, ratings) for inputs in (frame, tmp_path / "frame.parquet"))
    assert got["id"].tolist() == frame["uuid"].tolist()
    np.testing.assert_array_equal(got["score"], want["score"])


def test_small_whole_ratings_are_not_taken_for_row_numbers(curve):
    stars = pd.DataFrame({"warm": few(curve[1], 90).round(), "kind": few(3 - curve[1], 90).round()})
    scores = facefold.score(curve[0], stars, column=["warm", "kind"])
    np.testing.assert_array_equal(scores["warm_rating"], stars["warm"])


def test_the_rating_page_starts_and_stops(radii):
    with facefold.rate("photos", "new.csv", scale=(1, 7), **PIXELS) as page:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def call(name, **body):
            with opener.open(f"{page.url}api/{name}?folder=0", json.dumps(body).encode()) as response:
                return json.load(response)

        call("answer", card=call("next", count=1)["cards"][0], value="7")
    assert pd.read_csv("new.csv")["rating"].tolist() == [7]
    with pytest.raises(ValueError, match="no-photos"):
        facefold.rate("no-photos", "new.csv")


def test_the_example_notebook_runs(tmp_path):
    notebook = nbformat.read(Path(__file__).parents[2] / "examples" / "notebook.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=tmp_path)
    shown = [
        output.get("data", {}).get("text/html", "") for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert any("srcdoc" in page and "Highest scores" in page for page in shown)
    assert len(list((tmp_path / "best").glob("[!.]*"))) == 5
