"""The Dask example, on a real local cluster."""

import os
import runpy
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from conftest import draw_discs, run
from facefold import PhotoEmbedder, read_features

EXAMPLE = Path(__file__).parents[2] / "examples" / "dask" / "embed.py"


class HeldEmbedder(PhotoEmbedder):
    """Holds the first worker that gets the part with photo 20, until that is killed."""

    def write(self, X: list[str], path: str | os.PathLike[str]) -> dict[str, str]:
        held = Path(path).parent.with_name("held")
        if "020.pgm" in X and not held.is_symlink():
            held.symlink_to(str(os.getpid()))
            time.sleep(120)
        return super().write(X, path)


def test_a_killed_worker_changes_nothing(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    photos, parts, held = tmp_path / "photos", tmp_path / "parts", tmp_path / "held"
    radii = draw_discs(photos, 60)
    (photos / "broken.pgm").write_bytes(b"P5 64 64 255\n")
    embed_folder, embedder = runpy.run_path(str(EXAMPLE))["embed_folder"], HeldEmbedder("pixels", folder=photos)

    with (
        Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as client,
        ThreadPoolExecutor() as background,
    ):
        job = background.submit(embed_folder, client, embedder, parts, 5)
        while not held.is_symlink() and not job.done():
            time.sleep(0.02)
        os.kill(int(os.readlink(held)), signal.SIGKILL)
        assert list(job.result(timeout=100)) == ["broken.pgm"]
        with pytest.raises(FileExistsError, match="another run"):
            embed_folder(client, embedder, parts, 30)

    monkeypatch.setenv("FACEFOLD_CACHE", str(tmp_path / "unused cache"))
    run("embed", photos, "--encoder", "pixels", "-o", tmp_path / "whole.npz")
    (ids, features), (want_ids, want) = read_features(parts), read_features(tmp_path / "whole.npz")
    assert (ids, features.source) == (want_ids, want.source)
    assert np.array_equal(features, want, equal_nan=True)

    ratings = tmp_path / "ratings.csv"
    ratings.write_text("".join(f"{ids[k]},{radii[k]}\n" for k in range(20)))
    assert run("score", parts, "--ratings", ratings) == run("score", tmp_path / "whole.npz", "--ratings", ratings)
