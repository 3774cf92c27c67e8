"""Rate a few photos, score the rest: a function for each command, and estimators for scikit-learn.

Every computation runs in the ``facefold`` program, which this package carries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._checking import audit as audit
    from ._checking import evaluate as evaluate
    from ._checking import raters as raters
    from ._classifier import GraphClassifier as GraphClassifier
    from ._dimension import IntrinsicDimension as IntrinsicDimension
    from ._duplicates import duplicates as duplicates
    from ._embedder import PhotoEmbedder as PhotoEmbedder
    from ._faces import enroll as enroll
    from ._faces import identify as identify
    from ._faces import people as people
    from ._features import Features as Features
    from ._features import find_photos as find_photos
    from ._features import read_features as read_features
    from ._measuring import embed as embed
    from ._measuring import entropy as entropy
    from ._names import names as names
    from ._rate import RatingPage as RatingPage
    from ._rate import rate as rate
    from ._regressor import GraphRegressor as GraphRegressor
    from ._report import Report as Report
    from ._report import report as report
    from ._scoring import explain as explain
    from ._scoring import predict as predict
    from ._scoring import score as score
    from ._scoring import suggest as suggest
    from ._selecting import select as select
    from ._stars import stars as stars

# Imported on first use, so that the facefold command does not wait for scikit-learn.
_HOMES = {
    "Features": "_features",
    "GraphClassifier": "_classifier",
    "GraphRegressor": "_regressor",
    "IntrinsicDimension": "_dimension",
    "PhotoEmbedder": "_embedder",
    "find_photos": "_features",
    "read_features": "_features",
    **dict.fromkeys(["explain", "predict", "score", "suggest"], "_scoring"),
    **dict.fromkeys(["audit", "evaluate", "raters"], "_checking"),
    "duplicates": "_duplicates",
    "select": "_selecting",
    "stars": "_stars",
    "names": "_names",
    **dict.fromkeys(["enroll", "identify", "people"], "_faces"),
    **dict.fromkeys(["embed", "entropy"], "_measuring"),
    **dict.fromkeys(["Report", "report"], "_report"),
    **dict.fromkeys(["RatingPage", "rate"], "_rate"),
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'facefold' has no attribute {name!r}")
        import_module("facefold._bridge").start_early()
        globals()[name] = getattr(import_module(f"facefold.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
