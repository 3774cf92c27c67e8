"""Rate a few photos, score the rest: a function for each command, and estimators for scikit-learn.

Every computation runs in the ``facefold`` program, which this package carries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._classifier import GraphClassifier as GraphClassifier
    from ._commands import audit as audit
    from ._commands import duplicates as duplicates
    from ._commands import embed as embed
    from ._commands import enroll as enroll
    from ._commands import entropy as entropy
    from ._commands import evaluate as evaluate
    from ._commands import explain as explain
    from ._commands import identify as identify
    from ._commands import people as people
    from ._commands import predict as predict
    from ._commands import raters as raters
    from ._commands import score as score
    from ._commands import select as select
    from ._commands import stars as stars
    from ._commands import suggest as suggest
    from ._dimension import IntrinsicDimension as IntrinsicDimension
    from ._embedder import PhotoEmbedder as PhotoEmbedder
    from ._features import Features as Features
    from ._features import find_photos as find_photos
    from ._features import read_features as read_features
    from ._notebook import RatingPage as RatingPage
    from ._notebook import Report as Report
    from ._notebook import rate as rate
    from ._notebook import report as report
    from ._regressor import GraphRegressor as GraphRegressor

# Imported on first use, so that the facefold command does not wait for scikit-learn.
_HOMES = {
    "Features": "_features",
    "GraphClassifier": "_classifier",
    "GraphRegressor": "_regressor",
    "IntrinsicDimension": "_dimension",
    "PhotoEmbedder": "_embedder",
    "find_photos": "_features",
    "read_features": "_features",
    **dict.fromkeys(["RatingPage", "Report", "rate", "report"], "_notebook"),
    **dict.fromkeys(["audit", "evaluate", "explain", "predict", "raters", "score", "suggest"], "_commands"),
    **dict.fromkeys(["duplicates", "embed", "enroll", "entropy", "identify", "people", "select", "stars"], "_commands"),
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
