"""Asking before stars are written, and taking them back."""

import io
import sys
from pathlib import Path

import pytest

import facefold
from conftest import draw_discs


class Terminal(io.StringIO):
    def isatty(self) -> bool:
        return True


SCORES = {f"{k:03}.pgm": k for k in range(5)}


@pytest.fixture
def photos(tmp_path: Path) -> Path:
    draw_discs(tmp_path / "photos", len(SCORES))
    return tmp_path / "photos"


def test_undo_removes_what_a_run_made(photos: Path) -> None:
    before = sorted(photos.iterdir())
    assert len(facefold.stars(photos, SCORES)) == len(SCORES)
    assert facefold.stars(photos, undo=True)["outcome"].tolist() == ["removed"] * len(SCORES)
    assert sorted(photos.iterdir()) == before
    with pytest.warns(match="nothing to undo"):
        assert facefold.stars(photos, undo=True).empty


@pytest.mark.parametrize(("typed", "yes", "written"), [("\n", False, 0), ("y\n", False, 5), ("", True, 5)])
def test_a_terminal_is_asked(photos: Path, monkeypatch: pytest.MonkeyPatch, typed: str, yes: bool, written: int) -> None:
    screen = Terminal()
    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    monkeypatch.setattr(sys, "stderr", screen)
    given = facefold.stars(photos, SCORES, yes=yes, progress=False)
    assert list(given.columns) == ["id", "score", "stars"]
    assert len(given) == len(list(photos.glob("*.xmp"))) == written
    assert ("Will make 5 sidecars" in screen.getvalue()) != yes


def test_favourites_give_a_ranking(tmp_path: Path) -> None:
    photos = tmp_path / "photos"
    radii = draw_discs(photos, 60)
    for k in radii.argsort()[-8:]:
        (photos / f"{k:03}.pgm.xmp").write_text(
            '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
            '<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"/></rdf:RDF>'
        )
    scores = facefold.score(photos, photos, encoder="pixels")
    assert scores["low"].isna().all()
    best_unstarred = scores[scores["rating"].isna()].nlargest(5, "score")
    assert set(best_unstarred.index) <= set(radii.argsort()[-20:])
