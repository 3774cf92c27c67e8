"""The values that the functions' keywords take, and how a request spells them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from ._bridge import Packed, StrPath, bytes_array
from ._cells import is_missing

# A path, a matrix, a table, a column of embeddings or a list of photos; or a list of several inputs.
type Inputs = Any
# A path, a table, a series, a dictionary by id, a value for each item, or the name of a column of the items.
type TableLike = Any
# The path of a model's file, or a fitted estimator.
type Model = Any
# Several names, or one string with commas between them.
type Names = str | int | Iterable[str | int]
type Numbers = float | Sequence[float]
type Counts = int | Sequence[int]
type Missing = str | float | Iterable[str | float]
type Conditions = str | Sequence[str] | Mapping[str, Any]
# Words for the high and the low end of the scale, or several such pairs.
type Description = Sequence[str] | Sequence[Sequence[str]]
type Encoder = StrPath | Sequence[str]
type Crop = Literal["none", "face", "own"]
type Precision = Literal["exact", "high", "auto", "fast"]
type Device = Literal["cpu", "cuda"]
type Channels = Literal["rgb", "bgr"]
type Form = Literal["scores", "raters", "distribution", "pairs", "ranking", "survey"]
Normalization = Literal["auto", "none", "unit", "standard"]


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def path(value: StrPath | None) -> Packed | None:
    """Send a path as bytes, since JSON would change one that is not UTF-8."""
    return None if value is None else Packed(bytes_array(os.fsencode(value)))


def text(value: Any) -> str | None:
    return None if value is None else ",".join(strings(value))


def strings(value: Any) -> list[str]:
    """Flatten a value, or nested lists of them."""
    if value is None:
        return []
    if is_path(value):
        return [os.fspath(value)]
    if np.iterable(value):
        return [word for part in value for word in strings(part)]
    return [str(value)]


def names(value: Any) -> list[str] | None:
    """Return the names in a list, or in one string with commas between them."""
    found = value.split(",") if isinstance(value, str) else strings(value)
    return found or None


def numbers(keyword: str, value: Any, *lengths: int) -> list[float] | None:
    """Return a list of numbers, which must have one of the lengths if any are given."""
    if (words := names(value)) is None:
        return None
    try:
        found = [float(word) for word in words]
    except ValueError:
        raise ValueError(f"{keyword} takes numbers, not {value!r}") from None
    if lengths and len(found) not in lengths:
        raise ValueError(f"{keyword} takes {' or '.join(map(str, lengths))} numbers, not {value!r}")
    return found


def counts(keyword: str, value: Any, *lengths: int) -> list[int] | None:
    if (found := numbers(keyword, value, *lengths)) is None:
        return None
    if not all(number.is_integer() for number in found):
        raise ValueError(f"{keyword} takes whole numbers, not {value!r}")
    return [int(number) for number in found]


def not_zero[Value](keyword: str, value: Value) -> Value:
    """Refuse a 0, which a request would take for the default."""
    if value == 0:
        raise ValueError(f"{keyword} must be above 0")
    return value


def conditions(where: Conditions | None) -> list[str] | None:
    if isinstance(where, Mapping):  # as in {"trait": ["warm", "kind"]}
        return [f"{column}={_listed_values(column, wanted)}" for column, wanted in where.items()]
    return strings(where) or None


def _listed_values(column: str, wanted: Any) -> str:
    """Spell values as a condition lists them: a gap as nothing, and one with a comma in quotes."""
    values = list(wanted) if np.iterable(wanted) and not is_path(wanted) else [wanted]
    if not values:
        raise ValueError(f"where lists no value for {column!r}: None stands for the items that have none")
    words = ["" if is_missing(value) else str(value) for value in values]
    return ",".join('"' + word.replace('"', '""') + '"' if "," in word or '"' in word else word for word in words)


def descriptions(describe: Description | None) -> list[list[str]] | None:
    words = strings(describe)
    if len(words) % 2:
        raise ValueError("describe takes 2 words at a time: one for the high end of the scale, and one for the low")
    return [words[at : at + 2] for at in range(0, len(words), 2)] or None


def scale_ends(scale: Sequence[float] | None) -> dict[str, float] | None:
    ends = numbers("scale", scale, 2)
    return None if ends is None else {"Min": ends[0], "Max": ends[1]}


def per_channel(keyword: str, value: Numbers | None) -> list[float] | None:
    found = numbers(keyword, value, 1, 3)
    return None if found is None else (found * 3)[:3]


def saved_model(model: Model) -> dict[str, Packed | None]:
    if model is None or is_path(model):
        return {"Path": path(model)}
    if not hasattr(model, "_model_file"):
        raise TypeError("model takes the path of a model's file, or a fitted GraphRegressor or GraphClassifier")
    return {"Content": Packed(model._model_file())}
