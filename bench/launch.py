"""Run a command, then print a NUL and [seconds, peak bytes].

A child's peak memory starts at its parent's, so the parent must be this small.
"""

import os
import sys
import time

start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(f"\0[{time.perf_counter() - start}, {peak}]")
sys.exit(status != 0)
