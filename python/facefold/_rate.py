"""The rating page, which runs as a process of its own and so takes flags."""

import atexit
import html
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Self

from ._bridge import StrPath
from ._keywords import Channels, Crop, Description, Device, Encoder, Names, Numbers, Precision, strings, text
from ._program import PROGRAM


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
            raise ValueError(_in_python(said.rpartition("facefold: ")[2]))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"RatingPage({self.url})"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}" target="_blank" rel="noreferrer">Open the rating page</a>'


def rate(
    photos: StrPath,
    ratings: StrPath | None = None,
    *,
    column: str | None = None,
    id_column: str | None = None,
    rater_column: str | None = None,
    rater: str | None = None,
    describe: Description | None = None,
    scale: tuple[float, float] | None = None,
    step: float | None = None,
    ends: tuple[str, str] | None = None,
    pairs: bool = False,
    choices: Names | None = None,
    question: str | None = None,
    study: int | None = None,
    port: int | None = None,
    project: StrPath | None = None,
    encoder: Encoder | None = None,
    crop: Crop | None = None,
    precision: Precision | None = None,
    device: Device | None = None,
    onnx_size: int | None = None,
    onnx_channels: Channels | None = None,
    onnx_mean: Numbers | None = None,
    onnx_std: Numbers | None = None,
    onnx_output: str | None = None,
    seed: int = 0,
) -> RatingPage:
    """Start the rating page, and return at once.

    Each answer goes into the file ``ratings``, or else into the project. The other keywords are the flags of
    ``facefold rate``.
    """
    given = dict(locals())
    del given["photos"]
    flags = [word for keyword, value in given.items() for word in _flag(keyword, value)]
    return RatingPage([*flags, "--", os.fspath(photos)])


def _flag(keyword: str, value: object) -> list[str]:
    flag = "--" + keyword.replace("_", "-")
    if value is None or value is False:
        return []
    if keyword == "describe":
        return [flag, *strings(value)]
    return [f"{flag}={text(value)}"]


def _in_python(message: str) -> str:
    """Put keywords in place of flags, and drop the advice to read the command's help."""
    message = message.partition("\nRun 'facefold")[0].strip()
    return re.sub(r"(?<![\w-])--([a-z][a-z-]*)( FILE| NAME)?", lambda flag: flag[1].replace("-", "_"), message)
