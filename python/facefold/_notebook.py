"""The report and the rating page, for a notebook."""

import atexit
import html
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from ._bridge import StrPath
from ._commands import flags_of, score
from ._program import PROGRAM


@dataclass
class Report:
    """The page that ``score --report`` writes, and its table. A notebook shows it inline."""

    html: str = field(repr=False)
    scores: pd.DataFrame = field(repr=False)

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 42rem; border: 0"
        return f'<iframe sandbox title="facefold report" style="{style}" srcdoc="{html.escape(self.html)}"></iframe>'


def report(inputs: Any, ratings: Any = None, **options: Any) -> Report:
    """Score the items, as ``score`` does, and return the report."""
    with tempfile.TemporaryDirectory(prefix="facefold-") as folder:
        page = Path(folder, "report.html")
        scores = score(inputs, ratings, report=page, **options)
        return Report(page.read_text(encoding="utf-8"), scores)


class RatingPage:
    """A running ``facefold rate``. It ends with ``stop``, a ``with`` block or Python itself."""

    def __init__(self, arguments: list[str]) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="facefold-")
        self._log = Path(self._folder.name, "log")
        with self._log.open("wb") as log:
            # A group of its own keeps a notebook's interrupt from ending it.
            self._process = subprocess.Popen(
                [PROGRAM, "rate", "--no-open", *arguments],
                stdin=subprocess.DEVNULL,
                stderr=log,
                process_group=None if sys.platform == "win32" else 0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        atexit.register(self.stop)
        while not (address := re.search(r"(http://127\.0\.0\.1:\S+)\s", self._said())):
            if self._process.poll() is not None:
                self.stop()
                raise ValueError("the rating page did not start")
            time.sleep(0.01)
        self.url = address[1]

    def _said(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace")

    def stop(self) -> None:
        """End the page. Raises ValueError if it had failed."""
        atexit.unregister(self.stop)
        if not self._log.exists():
            return
        self._process.send_signal(getattr(signal, "CTRL_BREAK_EVENT", signal.SIGINT))
        status, said = self._process.wait(), self._said()
        self._folder.cleanup()
        if status in (1, 2) and "interrupted" not in said:
            raise ValueError(said.rpartition("facefold: ")[2].strip())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"RatingPage({self.url})"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank" rel="noreferrer">Open the rating page</a>'


def rate(photos: StrPath, ratings: StrPath, **options: Any) -> RatingPage:
    """Start the rating page, and return at once. Each answer goes into the ratings file."""
    arguments = []
    for flag, words in flags_of({"ratings": ratings, **options}).items():
        if flag == "describe":
            arguments += [f"--{flag}", *words]
        else:
            arguments.append(f"--{flag}={','.join(words)}")
    return RatingPage([*arguments, "--", os.fspath(photos)])
