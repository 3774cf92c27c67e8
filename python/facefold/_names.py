"""People's names as face regions in sidecars."""

from collections.abc import Sequence

import pandas as pd

from ._bridge import StrPath
from ._keywords import TableLike
from ._sidecars import write_sidecars
from ._task import Task


def names(
    photos: StrPath | Sequence[StrPath],
    by: TableLike = None,
    *,
    by_column: str | None = None,
    yes: bool = False,
    undo: bool = False,
    project: StrPath | None = None,
    output: StrPath | None = None,
    bom: bool = False,
    force: bool = False,
    progress: bool | None = None,
) -> pd.DataFrame:
    """Write the names that a person gave to faces in the photos' XMP sidecars, and list them.

    Without ``by``, they are the project's names. In a terminal it shows what it will write and asks, unless ``yes`` is
    set; a no gives a table without rows. ``undo`` reverts the latest run instead, and lists its sidecars. The other
    keywords are the flags of ``facefold names``.
    """
    task = Task(photos, locals())
    return write_sidecars(task, "names", Request={"By": task.labels("by")}, Yes=yes, Undo=undo)
