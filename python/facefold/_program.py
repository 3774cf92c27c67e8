"""The compiled program that the wheel carries."""

import os
import subprocess
import sys

_NAME = "facefold.exe" if sys.platform == "win32" else "facefold"
PROGRAM = os.path.join(os.path.dirname(__file__), "bin", _NAME)


def main() -> None:
    """Run the program with this process's arguments."""
    command = [PROGRAM, *sys.argv[1:]]
    if sys.platform == "win32":  # where exec returns to the shell at once
        sys.exit(subprocess.call(command))
    os.execv(PROGRAM, command)
