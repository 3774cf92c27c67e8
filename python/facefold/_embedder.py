"""Photos to features."""

import os
import warnings
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from ._bridge import Array, Reply, StrPath, call, path_array, texts_array
from ._features import Features, features_of


class PhotoEmbedder(TransformerMixin, BaseEstimator):
    """Turns the paths of photos into features, through the program's cache.

    It learns nothing, so it needs no ``fit``.

    Parameters
    ----------
    encoder : "siglip2", "pixels" or the path of an ONNX file
    crop : "none" or "face"
    precision : "auto", "exact" or "fast"
    device : "cpu" or "cuda"
    onnx : dict, optional
        An ONNX encoder's ``size``, ``channels``, ``mean``, ``std`` and ``output``.
    folder : path, optional
        What the paths are relative to. The default is the working folder.
    on_error : "raise" or "nan"
        What ``transform`` does with a photo that gives no features. With "nan"
        it warns, and the photo's row is NaN.
    progress : bool, optional
        The default shows long work in a terminal or a notebook.
    """

    def __init__(
        self,
        encoder: StrPath = "siglip2",
        *,
        crop: Literal["none", "face"] = "none",
        precision: Literal["auto", "exact", "fast"] = "auto",
        device: Literal["cpu", "cuda"] = "cpu",
        onnx: Mapping[str, Any] | None = None,
        folder: StrPath | None = None,
        on_error: Literal["raise", "nan"] = "raise",
        progress: bool | None = None,
    ) -> None:
        self.encoder = encoder
        self.crop = crop
        self.precision = precision
        self.device = device
        self.onnx = onnx
        self.folder = folder
        self.on_error = on_error
        self.progress = progress

    def fit(self, X: Any, y: Any = None) -> Self:
        """Do nothing."""
        return self

    def transform(self, X: Any) -> Features:
        """Return a row for each path in X: a sequence, or a table of one column."""
        if self.on_error not in ("raise", "nan"):
            raise ValueError(f'on_error is "raise" or "nan", not {self.on_error!r}')
        names = _names(X)
        reply = self._embed(names, {})
        ids, features = reply.texts("ids"), features_of(reply)
        if len(ids) != len(names):
            name = next(a for a, b in zip(names, ids, strict=False) if a != b)
            raise ValueError(
                f"{name!r} shows several faces, and transform gives one row a photo: use write, then read_features"
            )
        notes = reply.texts("notes")
        if failed := np.flatnonzero(np.isnan(features[:, 0])).tolist():
            problem = f"{len(failed)} of {len(names)} photos gave no features; {names[failed[0]]!r}: {notes[failed[0]]}"
            if self.on_error == "raise":
                raise ValueError(problem + ' (on_error="nan" goes on without them)')
            warnings.warn(problem, stacklevel=2)
        return features

    def write(self, X: Any, path: StrPath) -> dict[str, str]:
        """Write the features of the paths in X to a file, as ``facefold embed`` does.

        Returns the note of each item that has one, such as an unreadable photo.
        """
        reply = self._embed(_names(X), {"output": path_array(path)})
        notes = zip(reply.texts("ids"), reply.texts("notes"), strict=True)
        return {item: note for item, note in notes if note}

    def _embed(self, names: list[str], arrays: dict[str, Array]) -> Reply:
        encoder = os.fspath(self.encoder)
        if encoder.lower().endswith(".onnx"):
            encoder = os.path.abspath(encoder)
        settings = {
            "encoder": encoder,
            "crop": self.crop,
            "precision": self.precision,
            "device": self.device,
            "onnx": dict(self.onnx or {}),
        }
        folder = os.path.abspath(self.folder or ".")
        arrays["ids"] = texts_array(names)
        arrays["paths"] = texts_array(os.path.join(folder, name) for name in names)
        return call("embed", settings, arrays, task="Embedding photos", progress=self.progress)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _names(X: Any) -> list[str]:
    paths = np.asarray(X, dtype=object)
    if paths.ndim == 2 and paths.shape[1] == 1:
        paths = paths[:, 0]
    if paths.ndim != 1 or not all(isinstance(p, str | os.PathLike) for p in paths):
        raise ValueError("X must list the paths of photos; find_photos lists those in a folder")
    return [PurePath(path).as_posix() for path in paths]
