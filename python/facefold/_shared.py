"""Memory shared with the program, which passes an array in a fraction of a pipe's time."""

import math
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Only the pages that were used count. Work on larger arrays dwarfs their time in the pipe.
_SIZE = 128 << 20


class SharedMemory:
    """Available where ``os.memfd_create`` is. Elsewhere it has no descriptors and takes nothing."""

    def __init__(self) -> None:
        self.descriptors: list[int] = []
        if hasattr(os, "memfd_create"):
            self.descriptors = [os.memfd_create("facefold")]
            os.ftruncate(self.descriptors[0], _SIZE)

    def put(self, arrays: Mapping[str, NDArray[Any]]) -> dict[str, int]:
        """Replace the content with those arrays that fit, and return their offsets."""
        offsets, start = {}, 0
        for name, array in arrays.items():
            fits = self.descriptors and 0 < array.nbytes <= _SIZE - start
            if fits and os.pwrite(self.descriptors[0], np.ascontiguousarray(array).data, start) == array.nbytes:
                offsets[name], start = start, start + math.ceil(array.nbytes / 64) * 64
        return offsets

    def close(self) -> None:
        while self.descriptors:
            os.close(self.descriptors.pop())
