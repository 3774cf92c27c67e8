"""The program's commands as functions that return data frames.

Each takes its command's flags as keywords: ``rater_column="who"`` for ``--rater-column who``.
"""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._bridge import Reply, StrPath, call, path_array, texts_array
from ._frames import Staging, is_path
from ._items import Items, several
from ._tables import Table, listed

_log = logging.getLogger("facefold")

# These flags name files, so they also take tables in memory.
_TABLES = {"ratings", "scores", "by", "group", "ids", "test"}
_COUNTS = {"row", "set", "stars", "photos", "rated", "splits", "items", "people", "enrolled", "count", "longest_run"}
_BOOLEANS = {"keep", "suspect"}


def words_of(value: Any) -> list[str]:
    """Flatten an option's value."""
    if is_path(value):
        return [os.fspath(value)]
    if isinstance(value, Mapping):  # as in where={"trait": ["warm", "kind"]}
        return [f"{column}={','.join(words_of(wanted))}" for column, wanted in value.items()]
    if np.iterable(value):
        return [word for part in value for word in words_of(part)]
    return [str(value)]


def flags_of(options: Mapping[str, Any]) -> dict[str, list[str]]:
    given = {name: value for name, value in options.items() if value is not None and value is not False}
    return {name.rstrip("_").replace("_", "-"): words_of(value) for name, value in given.items()}


def _stage(staging: Staging, inputs: list[Items], options: dict[str, Any]) -> tuple[list[str], list[Table]]:
    """Return the inputs' files and the ratings that were in memory, and put files in the options' place."""
    items, ratings = inputs[0] if inputs else Items(""), []
    if "ratings" in options and options["ratings"] is None and options.get("column"):
        options["ratings"] = items.value
    for name in _TABLES & options.keys():
        if isinstance(options[name], str) and options[name] in items.frame:
            options[name] = items.frame[options[name]]
        given = [] if options[name] is None else listed(options[name])
        tables = [table if is_path(table) else Table(table, items, name, options) for table in given]
        options[name] = [table.file(staging) if isinstance(table, Table) else table for table in tables] or None
        if name == "ratings":
            ratings = [table for table in tables if isinstance(table, Table)]
    if ratings and len(ratings) == len(options["ratings"]) and all(table.has_ids for table in ratings):
        options["id_column"] = "id"
    labels = [column for table in ratings for column in table.in_order]
    return [one.file(staging, labels, as_photos="encoder" in options) for one in inputs], ratings


def _ask(staging: Staging, name: str, args: Sequence[str], options: dict[str, Any]) -> Reply:
    progress, arrays = options.pop("progress", None), {"folder": path_array("."), "args": texts_array(args)}
    body = {"Name": name, "Options": flags_of(options)}
    return call("command", body, arrays, task="Working", progress=progress, aliases=staging.names)


def _saved(staging: Staging, model: Any) -> Any:
    if not hasattr(model, "save"):
        return model
    model.save(path := staging.path("model", ".facefold"))
    return path


def _run(name: str, inputs: Any, options: dict[str, Any], first: Any = None) -> pd.DataFrame:
    items = [] if inputs is None else several(inputs)
    with Staging() as staging:
        args, ratings = _stage(staging, items, options)
        if "model" in options:
            options["model"] = _saved(staging, options["model"])
        reply = _ask(staging, name, args if first is None else [os.fspath(_saved(staging, first)), *args], options)
    frame = pd.DataFrame({label: _column(reply, j, label) for j, label in enumerate(reply.body["columns"])})
    if len(items) == 1 or items and name != "predict":
        _restore_ids(frame, items[0])
    if "probability" in frame and len(ratings) == 1 and (classes := ratings[0].classes()):
        frame[["score", "rating"]] = frame[["score", "rating"]].map(lambda text: classes.get(text, text))
    frame.attrs = reply.body["details"] | {"messages": list(map(reply.unaliased, reply.body["details"]["messages"]))}
    for line in frame.attrs["messages"]:
        _log.info("%s", line)
    return frame


def _restore_ids(frame: pd.DataFrame, items: Items) -> None:
    """Give the ids their own type again, and a table with a row for each item the items' index."""
    if items.ids is None:
        return
    texts = items.id_texts()
    if items.index is not None and "id" in frame and frame["id"].tolist() == texts:
        frame.index = items.index.set_names([None if name in frame else name for name in items.index.names])
    for label in {"id", "left", "right"} & set(frame.columns):
        if ((rows := pd.Index(texts).get_indexer(frame[label])) >= 0).all():
            frame[label] = items.ids.to_flat_index()[rows]


def _column(reply: Reply, place: int, label: str) -> Any:
    array = reply.arrays[str(place)]
    if array.dtype != np.uint8:
        numbers = array.reshape(-1)
        return numbers.astype(np.int64) if label in _COUNTS and np.isfinite(numbers).all() else numbers
    texts = reply.texts(str(place))
    if label in _BOOLEANS:
        return np.array([text == "true" for text in texts], bool)
    return [text or None for text in texts]


def score(inputs: Any, ratings: Any = None, **options: Any) -> pd.DataFrame:
    """Score every item from the ratings of a few. ``attrs["summary"]`` says how far to trust it."""
    return _run("score", inputs, {"ratings": ratings, **options})


def predict(model: Any, inputs: Any, **options: Any) -> pd.DataFrame:
    """Score new items with the model in a file, or with a fitted estimator."""
    return _run("predict", inputs, options, model)


def suggest(inputs: Any, ratings: Any = None, n: int | None = None, **options: Any) -> pd.DataFrame:
    """List the n items, or pairs, most worth rating next."""
    return _run("suggest", inputs, {"ratings": ratings, "count": n, **options})


def audit(inputs: Any, ratings: Any, **options: Any) -> pd.DataFrame:
    """List every rating with what the others predict for it, the most surprising first."""
    return _run("audit", inputs, {"ratings": ratings, **options})


def raters(inputs: Any, ratings: Any, **options: Any) -> pd.DataFrame:
    """List every rater with their agreement and bias, and mark the careless ones."""
    return _run("raters", inputs, {"ratings": ratings, **options})


def evaluate(inputs: Any, ratings: Any = None, **options: Any) -> pd.DataFrame:
    """Measure methods, or a saved ``model``, on ratings that they have not seen."""
    return _run("evaluate", inputs, {"ratings": ratings, **options})


def explain(inputs: Any, ratings: Any = None, **options: Any) -> pd.DataFrame:
    """Say which words, or columns of ``by``, go with a high score, or which ratings moved an ``item``."""
    return _run("explain", inputs, {"ratings": ratings, **options})


def duplicates(inputs: Any, scores: Any = None, **options: Any) -> pd.DataFrame:
    """List the sets of items that show one picture, and the one to keep of each."""
    return _run("duplicates", inputs, {"scores": scores, **options})


def select(inputs: Any, scores: Any, **options: Any) -> pd.DataFrame:
    """Take the ``top`` or the ``bottom`` items, and ``copy_to`` or ``link_to`` a folder."""
    return _run("select", inputs, {"scores": scores, **options})


def stars(photos: StrPath, scores: Any, **options: Any) -> pd.DataFrame:
    """Write scores as stars in XMP sidecars, and list them."""
    return _run("stars", photos, {"scores": scores, **options})


def entropy(inputs: Any, **options: Any) -> pd.DataFrame:
    """Measure intrinsic dimension and Rényi entropy: a row for all the items, and one for each group of ``by``."""
    details = _run("entropy", inputs, options).attrs
    rows = [{"name": None} | details["entropy"], *details["entropy"].get("groups", [])]
    frame = pd.DataFrame([{k: v for k, v in row.items() if not isinstance(v, list | dict)} for row in rows])
    frame = frame.rename(columns={"name": "group"})
    frame.attrs = details
    return frame


def people(photos: Any, **options: Any) -> pd.DataFrame:
    """Group faces by person, with no names."""
    return _run("people", photos, options)


def enroll(gallery: StrPath, photos: Any = None, **options: Any) -> pd.DataFrame:
    """Put people in a gallery, or ``remove`` them, and list whom it then holds."""
    if photos is None and "remove" not in options:
        options["list"] = True
    return _run("enroll", photos, options, gallery)


def identify(gallery: StrPath, photos: Any, **options: Any) -> pd.DataFrame:
    """Name the people in photos, and leave strangers unnamed."""
    return _run("identify", photos, options, gallery)


def embed(photos: Any, **options: Any) -> pd.DataFrame:
    """Return each photo's id, a column of embeddings for each view, and any note. The other functions take this."""
    items = several(photos)
    with Staging() as staging:
        reply = _ask(staging, "embed", [one.file(staging, [], as_photos=True) for one in items], options)
    views = reply.body["views"]
    parts = np.split(reply.arrays["x"], np.cumsum([view["columns"] for view in views])[:-1], axis=1)
    columns = {view["name"]: list(part) for view, part in zip(views, parts, strict=True)}
    notes, record = [note or None for note in reply.texts("notes")], json.dumps(views[0].get("encoder", {}))
    frame = pd.DataFrame({"id": reply.texts("ids"), **columns, "note": notes, "encoder": record})
    _restore_ids(frame, items[0])
    return frame
