"""Calls into the program, which cmd/facefold/internal/bridge describes from its side."""

import atexit
import builtins
import contextlib
import io
import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from ._program import PROGRAM
from ._progress import Progress
from ._shared import SharedMemory

Array = NDArray[Any]
StrPath = str | os.PathLike[str]


def texts_array(texts: Iterable[StrPath]) -> Array:
    """Join names, each ended by a NUL."""
    return bytes_array(os.fsencode("\0".join([*(os.fspath(text) for text in texts), ""])))


def bytes_array(data: bytes) -> Array:
    return np.frombuffer(data, np.uint8)[np.newaxis]


def path_array(path: StrPath) -> Array:
    """Send a path in full, since the program does not follow ``os.chdir``."""
    return bytes_array(os.fsencode(os.path.abspath(path)))


@dataclass
class Packed:
    """Stands in a request's body for a matrix, which travels as bytes and not as JSON."""

    array: Array


@dataclass
class Reply:
    body: Any
    arrays: dict[str, Array]

    def texts(self, name: str) -> list[str]:
        return os.fsdecode(self.arrays[name].tobytes()).split("\0")[:-1]


class _Server:
    """One running program, used by one thread at a time."""

    def __init__(self) -> None:
        self.environment, self.shared = _environment(), SharedMemory()
        # A group of its own keeps the terminal's Ctrl-C from ending an idle server.
        self.process = subprocess.Popen(
            [PROGRAM, "bridge", *map(str, self.shared.descriptors)],
            pass_fds=self.shared.descriptors,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.requests = cast(io.FileIO, self.process.stdin)
        self.replies = io.BufferedReader(cast(io.FileIO, self.process.stdout))
        if sys.platform == "linux":
            import fcntl

            for pipe in (self.requests, self.replies):
                with contextlib.suppress(OSError):  # past the user's quota
                    fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def send(self, kind: str, body: Any, arrays: Mapping[str, Array]) -> None:
        encoded, arrays = _encode(body, arrays)
        offsets = self.shared.put(arrays)
        listed = [
            {"name": name, "type": array.dtype.str[1:], "shape": array.shape, "offset": offsets.get(name)}
            for name, array in arrays.items()
        ]
        line = f'{{"kind": {json.dumps(kind)}, "body": {encoded}, "arrays": {json.dumps(listed)}}}\n'
        for array in [bytes_array(line.encode()), *(arrays[name] for name in arrays if name not in offsets)]:
            rest = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
            while rest:
                rest = rest[self.requests.write(rest) :]

    def receive(self) -> tuple[str, Reply]:
        line = self.replies.readline()
        if not line.endswith(b"\n"):
            raise BrokenPipeError
        message, arrays = json.loads(line), {}
        for listed in message["arrays"]:
            array = arrays[listed["name"]] = np.empty(listed["shape"], listed["type"])
            if self.replies.readinto(array.reshape(-1).view(np.uint8).data) < array.nbytes:
                raise BrokenPipeError
        return message["kind"], Reply(message["body"], arrays)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        self.disown()

    def disown(self) -> None:
        """Close the pipes without the reader's lock, which a fork may have left held."""
        _servers.discard(self)
        self.shared.close()
        self.requests.close()
        self.replies.raw.close()
        self.process.returncode = self.process.returncode or 0


def _encode(body: Any, arrays: Mapping[str, Array]) -> tuple[str, dict[str, Array]]:
    """Return a body as JSON, and the arrays with those that were packed in it."""
    listed = dict(arrays)

    def plain(value: Any) -> Any:
        if isinstance(value, Packed):
            name = str(len(listed))
            listed[name] = value.array
            return {"array": name}
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        raise TypeError(f"{value!r} is not a number, a string or a list of them")

    return json.dumps(body, default=plain, allow_nan=False), listed


def _environment() -> dict[str, str]:
    """The variables that the program heeds. A change calls for a new process."""
    starts = ("FACEFOLD_", "HF_", "XDG_", "GO", "HOME", "HTTP", "http")
    return {name: os.environ[name] for name in os.environ if name.startswith(starts)}


_servers: set[_Server] = set()
_idle: list[_Server] = []  # a stack, so that one thread keeps meeting one server


def _take_server() -> _Server:
    with contextlib.suppress(IndexError):
        while server := _idle.pop():
            if server.process.poll() is None and server.environment == _environment():
                return server
            server.stop()
    server = _Server()
    _servers.add(server)
    return server


def start_early() -> None:
    """Let the program start while scikit-learn is imported."""
    with contextlib.suppress(OSError):  # the first call reports it
        _idle.append(_take_server())


@atexit.register
def _stop_servers() -> None:
    for server in list(_servers):
        server.stop()


def _leave_servers_to_parent() -> None:
    _idle.clear()
    for server in list(_servers):
        server.disown()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_leave_servers_to_parent)


def call(
    kind: str,
    body: Any,
    arrays: Mapping[str, Array],
    *,
    task: str,
    progress: bool | None,
) -> Reply:
    """Have the program carry out one request, and raise its error as an exception."""
    server, bar, notes = _take_server(), Progress(task, progress), []
    try:
        server.send(kind, body, arrays)
        kind, reply = server.receive()
        while kind not in ("result", "error"):
            if kind == "warning":
                notes.append(reply.body)
            else:
                bar.show(**reply.body)
            kind, reply = server.receive()
    except BrokenPipeError:
        server.stop()
        status = server.process.returncode
        raise RuntimeError(f"the facefold program ended with status {status}; it may have run out of memory") from None
    except BaseException:  # Ctrl-C too: ending the process ends the work
        server.stop()
        raise
    finally:
        bar.close()
    _idle.append(server)
    for note in notes:
        warnings.warn(note, skip_file_prefixes=(os.path.dirname(__file__) + os.sep,))
    if kind == "error":
        raise getattr(builtins, reply.body["class"])(reply.body["text"])
    return reply
