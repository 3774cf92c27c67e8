"""Photos to features."""

import os
import warnings
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from ._bridge import Array, Packed, Reply, StrPath, call, path_array, texts_array
from ._cells import is_image, packed_images
from ._features import Features, features_of
from ._keywords import Crop, Precision


class PhotoEmbedder(TransformerMixin, BaseEstimator):
    """Turns photos (paths, Pillow images or the bytes of files) into features, through the program's cache.

    It learns nothing, so it needs no ``fit``.

    Parameters
    ----------
    encoder : "siglip2", "siglip2-large", "sface", "pixels", several with commas, or the path of an ONNX file
    crop : "none", "face" or "own", optional
        The default is "none" for one encoder. In a list, each gets its own framing, as in the program.
    precision : "exact", "high", "auto" or "fast", optional
        The default is "auto", and "high" if both sizes of SigLIP 2 are named.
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
        crop: Crop | None = None,
        precision: Precision | None = None,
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
        """Return a row for each photo in X: a sequence, or a table of one column."""
        if self.on_error not in ("raise", "nan"):
            raise ValueError(f'on_error is "raise" or "nan", not {self.on_error!r}')
        photos = _photos(X)
        names, reply = _names(photos), self._embed(photos, {})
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

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return "VIEW[N]" for each column. The estimators know the views by these names."""
        views = call("list_views", self._settings(), {}, task="Embedding photos", progress=self.progress).body["views"]
        return np.array([f"{view['name']}[{k}]" for view in views for k in range(view["columns"])], dtype=object)

    def write(self, X: Any, path: StrPath) -> dict[str, str]:
        """Write the features of the paths in X to a file, as ``facefold embed`` does.

        Returns the note of each item that has one, such as an unreadable photo.
        """
        reply = self._embed(_photos(X), {"output": path_array(path)})
        notes = zip(reply.texts("ids"), reply.texts("notes"), strict=True)
        return {item: note for item, note in notes if note}

    def _settings(self) -> dict[str, Any]:
        encoder = os.fspath(self.encoder)
        is_onnx = encoder.lower().endswith(".onnx")
        if is_onnx:
            encoder = os.path.abspath(encoder)
        is_list = "," in encoder and not is_onnx
        return {
            "encoder": encoder,
            "crop": self.crop or ("own" if is_list else "none"),
            "precision": self.precision,
            "device": self.device,
            "onnx": dict(self.onnx or {}),
        }

    def _embed(self, photos: list[Any], arrays: dict[str, Array]) -> Reply:
        body = {
            "Settings": self._settings(),
            "IDs": Packed(texts_array(_names(photos))),
            "Images": packed_images(photos, self.folder or "."),
        }
        return call("embed", body, arrays, task="Embedding photos", progress=self.progress)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _photos(X: Any) -> list[Any]:
    columns = list(getattr(X, "shape", ()))[1:]
    if columns == [1]:
        X = np.asarray(X, dtype=object)[:, 0]
    photos = [] if isinstance(X, str | bytes) or columns not in ([], [1]) or not np.iterable(X) else list(X)
    photos = [photo[0] if isinstance(photo, list | tuple) and len(photo) == 1 else photo for photo in photos]
    if not photos or not all(isinstance(photo, str | os.PathLike) or is_image(photo) for photo in photos):
        raise ValueError("X must list photos, as paths, Pillow images or bytes; find_photos lists those in a folder")
    return photos


def _names(photos: list[Any]) -> list[str]:
    return [str(row) if is_image(photo) else PurePath(photo).as_posix() for row, photo in enumerate(photos)]
