"""Ctrl-C, progress, threads, forks and a program that dies."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from conftest import Floats, few
from facefold import GraphRegressor, _bridge, _shared

Curve = tuple[Floats, Floats]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses signals and fork")

LONG_FIT = """
import signal, numpy, facefold
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell ignores it for jobs in the background
X = numpy.random.default_rng(0).normal(size=(20000, 256)).astype("f4")
model = facefold.GraphRegressor(progress=True)
try:
    model.fit(X, X[:, 0] ** 2)
except KeyboardInterrupt:
    print("interrupted, and then", len(model.fit(X[:20], X[:20, 0]).transduction_))
"""


def start_long_fit() -> tuple[subprocess.Popen[str], int]:
    """Return a Python that shows progress, and the id of its program."""
    pipe = subprocess.PIPE
    python = subprocess.Popen([sys.executable, "-c", LONG_FIT], stdout=pipe, stderr=pipe, text=True)
    assert python.stderr is not None
    shown = ""
    while "Fitting" not in shown:
        shown += (letter := python.stderr.read(1))
        assert letter, shown
    return python, next(pid for pid in processes() if status(pid)[1:2] == [str(python.pid)])


def processes() -> list[int]:
    return [int(name) for name in os.listdir("/proc") if name.isdigit()]


def status(pid: int) -> list[str]:
    """Return the state and the parent of a process, or nothing if it has gone."""
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(")")[2].split()[:2]
    except OSError:
        return []


def test_ctrl_c_stops_the_work_and_not_python() -> None:
    python, program = start_long_fit()
    python.send_signal(signal.SIGINT)
    assert python.communicate(timeout=60)[0] == "interrupted, and then 20\n"
    assert not status(program)


def test_the_program_does_not_outlive_python() -> None:
    python, program = start_long_fit()
    python.kill()
    python.communicate(timeout=60)  # ends when the program has closed standard error too
    time.sleep(0.1)
    assert status(program)[:1] in ([], ["Z"])


def test_a_killed_program_is_an_error_and_then_replaced(curve: Curve) -> None:
    X, truth = curve
    model = GraphRegressor().fit(X, few(truth, 30))
    want, program = model.predict(X), _bridge._idle[-1].process
    program.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, program.pid, os.WSTOPPED | os.WNOWAIT)
    threading.Timer(0.2, program.kill).start()
    with pytest.raises(RuntimeError, match="ended with status -9"):
        model.predict(X)
    assert np.array_equal(model.predict(X), want)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_threads_and_forks_get_their_own_answers(curve: Curve) -> None:
    X, truth = curve
    model = GraphRegressor().fit(X, few(truth, 30))
    parts, want = np.split(X, 50), model.predict(X)
    with multiprocessing.get_context("fork").Pool(2) as forks, ThreadPoolExecutor(3) as threads:
        in_forks = forks.map_async(model.predict, parts)
        assert np.concatenate(list(threads.map(model.predict, parts))) == pytest.approx(want, abs=1e-3)
        assert np.concatenate(in_forks.get(60)) == pytest.approx(want, abs=1e-3)


def test_what_the_shared_memory_cannot_hold_takes_the_pipe(curve: Curve, monkeypatch: pytest.MonkeyPatch) -> None:
    X, truth = curve
    want = GraphRegressor(views=[4, 1]).fit(X, few(truth, 30)).transduction_
    monkeypatch.setattr(_shared, "_SIZE", 4096)
    monkeypatch.setenv("FACEFOLD_ANOTHER_PROCESS", "1")
    assert np.array_equal(GraphRegressor(views=[4, 1]).fit(X, few(truth, 30)).transduction_, want)
