"""Rate a few photos, score the rest: estimators for scikit-learn.

Every computation runs in the ``facefold`` program, which this package carries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._classifier import GraphClassifier as GraphClassifier
    from ._dimension import IntrinsicDimension as IntrinsicDimension
    from ._embedder import PhotoEmbedder as PhotoEmbedder
    from ._features import Features as Features
    from ._features import find_photos as find_photos
    from ._features import read_features as read_features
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
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'facefold' has no attribute {name!r}")
        import_module("facefold._bridge").start_early()
        return getattr(import_module(f"facefold.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
