"""Shards as inputs, leaks between two sets, and the divergence between groups."""

import io
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import facefold
from conftest import draw_discs


@pytest.fixture
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    draw_discs(Path("photos"), 24)
    return [path.read_bytes() for path in sorted(Path("photos").iterdir())]


def test_shards_that_python_wrote(photos):
    with tarfile.open("a.tar", "w") as tar, zipfile.ZipFile("b.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        for key in range(12):
            for name, content in ((f"{key}.pgm", photos[key]), (f"{key}.cls", b"%d" % (key % 2))):
                header = tarfile.TarInfo(name)
                header.size = len(content)
                tar.addfile(header, io.BytesIO(content))
            packed.writestr(f"{key}.pgm", photos[12 + key])
    scores = facefold.score(["a.tar", "b.zip"], "a.tar", encoder="pixels")
    assert scores["id"].tolist() == [f"{shard}/{key}.pgm" for shard in ("a.tar", "b.zip") for key in range(12)]
    assert scores["rating"][:12].tolist() == ["0", "1"] * 6
    assert scores["rating"][12:].isna().all()


@pytest.mark.parametrize("options", [{}, {"dictionary_pagesize_limit": 9000, "data_page_version": "2.0"}])
def test_photos_are_copied_out_of_tables(photos, options):
    table = pa.table({"image": photos})
    pq.write_table(table, "set.parquet", write_batch_size=2, data_page_size=9000, **options)
    scores = pd.DataFrame({"id": range(24), "score": np.arange(24.0)})
    for folder, source in (("from file", "set.parquet"), ("from memory", table)):
        facefold.select(source, scores, top=22, keep_duplicates=True, copy_to=folder, encoder="pixels")
        assert [Path(folder, f"{row}.pnm").read_bytes() for row in range(2, 24)] == photos[2:]


def test_leaks_between_frames():
    random = np.random.default_rng(0)
    train, test = random.normal(size=(200, 30)), random.normal(size=(20, 30))
    test[3] = train[7] + random.normal(0, 0.05, 30)
    leaks = facefold.duplicates(pd.DataFrame(test, range(500, 520)), against=pd.DataFrame(train, range(100, 300)))
    assert leaks[["id", "other"]].to_numpy().tolist() == [[503, 107]]
    assert facefold.duplicates(test, against=train, likeness=0.999).columns.tolist() == ["id", "other", "likeness"]
    assert facefold.duplicates(test, against=train, likeness=0.999).empty


def test_divergence_of_a_frame():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=["x", "y", "z"])
    frame["split"] = np.arange(400) % 2 * 100
    frame["side"] = np.where(frame["x"] > 0, "right", "left")
    pairs = facefold.entropy(frame, by="split", compare=True)
    assert pairs.columns.tolist() == ["a", "b", "divergence", "low", "high"]
    assert pairs["low"].tolist() == [0]
    assert facefold.entropy(frame.drop(columns="split"), by="side", compare=True)["low"][0] > 0.7
