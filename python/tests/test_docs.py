"""The examples in docs/python.md."""

import re
from pathlib import Path

import pytest

from conftest import draw_discs
from facefold import PhotoEmbedder

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


def test_the_examples_run(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PhotoEmbedder.__init__, "__defaults__", ("pixels",))  # which needs no download
    radii = draw_discs(Path("photos"), 48)
    draw_discs(Path("new-photos"), 3)
    Path("ratings.csv").write_text("id,rating\n" + "".join(f"{k:03}.pgm,{radii[k] // 5}\n" for k in range(30)))
    names: dict[str, object] = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)), names)  # noqa: S102
    assert {"suspects", "search"} <= names.keys()
