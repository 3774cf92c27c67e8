"""Time a first `facefold open` through the calls that its page makes: first_open.py PROGRAM PHOTOS."""

import json
import re
import signal
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

ON_A_SCREEN = 20
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def call(page: str, name: str, **body: object) -> Any:
    with direct.open(f"{page}api/{name}?folder=0", json.dumps(body).encode()) as answer:
        return json.load(answer)


def load_thumbnails(page: str, count: int) -> None:
    """A browser makes six requests at a time."""
    listing = call(page, "list")["number"]
    keys = call(page, "keys", listing=listing, count=count)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda key: direct.open(f"{page}picture/small/{key}?folder=0").read(), keys))


def wait_until(page: str, holds: Callable[[dict[str, str]], bool]) -> dict[str, Any]:
    """Poll until the status's versions meet a condition."""
    while not holds((status := call(page, "status"))["versions"]):
        if status["failure"]:
            sys.exit(status["failure"])
        time.sleep(0.1)
    return status


def main(program: str, photos: str) -> None:
    start = time.perf_counter()
    with subprocess.Popen([program, "open", photos, "--no-open"], stderr=subprocess.PIPE, text=True) as app:
        try:
            page = next(found[0] for line in app.stderr or () if (found := re.search(r"http://\S+", line)))
            load_thumbnails(page, ON_A_SCREEN)
            times = {"first screen": time.perf_counter() - start}
            wait_until(page, lambda versions: versions["photos"].endswith("true true"))  # indexed, embedded
            times["features"] = time.perf_counter() - start
            status = wait_until(page, lambda versions: int(versions["jobs"].split()[-1]) >= 2)  # bursts, people
            load_thumbnails(page, status["photos"])
            times["seconds"] = time.perf_counter() - start
        finally:
            app.send_signal(signal.SIGINT)
    print(json.dumps(times))


if __name__ == "__main__":
    main(*sys.argv[1:])
