"""Progress bars for work that takes a while."""

import time
from typing import Any

_QUIET_SECONDS = 1.0


class Progress:
    """Shows the program's reports: always, never, or (None) to a person watching."""

    def __init__(self, task: str, wanted: bool | None) -> None:
        self._task, self._wanted = task, wanted
        self._quiet_until = time.monotonic() + (0 if wanted else _QUIET_SECONDS)
        self._bar: Any = None
        self._shown = ("", 0)

    def show(self, task: str, unit: str, done: int, total: int) -> None:
        if self._wanted is False or time.monotonic() < self._quiet_until:
            return
        task = task or self._task
        if (task, total) != self._shown:
            from tqdm.auto import tqdm  # most calls end before they need it

            self.close()
            self._shown = (task, total)
            self._bar = tqdm(
                desc=task,
                total=total or None,
                unit=unit,
                unit_scale=unit == "B",
                bar_format=None if total else "{desc}: {elapsed}",
                initial=done,
                disable=False if self._wanted else None,
                miniters=0,
                leave=False,
            )
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
