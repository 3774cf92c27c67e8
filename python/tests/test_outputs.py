"""A function's output follows the program's rules for what it may replace."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import facefold


def test_an_edited_result_stays_and_an_unknown_one_is_backed_up(tmp_path: Path) -> None:
    features = np.random.default_rng(0).standard_normal((30, 3))
    first, copy, edited = (tmp_path / f"{name}.csv" for name in ("first", "copy", "edited"))
    facefold.suggest(features, n=3, output=first)
    shutil.copyfile(first, copy)
    facefold.suggest(features, n=4, output=copy)
    assert sorted(tmp_path.iterdir()) == [copy, first]

    mine = first.read_text() + "29\n"
    first.write_text(mine)
    with pytest.raises(ValueError, match=r"has been changed.*pass force"):
        facefold.suggest(features, n=4, output=first)
    assert first.read_text() == mine

    edited.write_text(mine)
    with pytest.warns(UserWarning, match=r"edited\.csv\.bak"):
        facefold.suggest(features, n=4, output=edited)
    assert (tmp_path / "edited.csv.bak").read_text() == mine

    facefold.suggest(features, n=4, output=first, force=True)
    assert first.read_text() == copy.read_text()
