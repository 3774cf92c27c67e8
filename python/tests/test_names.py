"""Names in face regions."""

import shutil
from pathlib import Path

import pytest

import facefold

SHARED = Path(__file__).parents[3] / "shared"


@pytest.mark.skipif(not (SHARED / "models").exists(), reason="needs ../shared")
def test_names_go_out_and_come_back(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("FACEFOLD_MODELS", str(SHARED / "models"))
    photos = tmp_path / "photos"
    photos.mkdir()
    for name, person in (("a", "s1"), ("b", "s2")):
        shutil.copy(SHARED / "data" / "orl" / person / "1.pgm", photos / f"{name}.pgm")
    given = facefold.names(photos, {"a.pgm": "Zoë <3", "b.pgm": "Bo"}, yes=True)
    assert given["person"].tolist() == ["Zoë <3", "Bo"]
    assert set(facefold.enroll(tmp_path / "gallery", photos, by=photos)["person"]) == {"Zoë <3", "Bo"}
    assert facefold.names(photos, undo=True)["outcome"].tolist() == ["removed"] * 2


def test_names_need_a_source(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="by is missing"):
        facefold.names(tmp_path)


@pytest.mark.skipif(not (SHARED / "models").exists(), reason="needs ../shared")
@pytest.mark.parametrize(("crop", "last"), [(None, "largest_face_inner[3071]"), ("face", "sface[127]")])
def test_an_embedder_frames_a_list_as_the_program_does(crop, last, monkeypatch):
    monkeypatch.setenv("FACEFOLD_MODELS", str(SHARED / "models"))
    embedder = facefold.PhotoEmbedder("pixels,sface", crop=crop).set_output(transform="pandas")
    features = embedder.transform([SHARED / "data" / "orl" / "s1" / "1.pgm"])
    assert features.columns[-1] == last
    assert features.iloc[0, -128:].any()


@pytest.mark.parametrize(
    ("encoder", "crop", "count", "last"),
    [("sface", "own", 128, "sface[127]"), ("siglip2", None, 4 * 768 + 98, "detail[97]")],
)
def test_an_embedder_names_its_columns_without_weights(encoder, crop, count, last):
    columns = facefold.PhotoEmbedder(encoder, crop=crop).get_feature_names_out()
    assert (len(columns), columns[-1]) == (count, last)
