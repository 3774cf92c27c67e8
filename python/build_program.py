"""The build hook that compiles the Go program into the wheel."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class BuildProgram(BuildHookInterface[Any]):
    """Builds with the Makefile's settings, but without make, which Windows lacks."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        go = shutil.which("go")
        if go is None:
            raise RuntimeError("facefold is compiled with Go: install Go 1.21 or later")
        module = Path(self.root, "go.mod").read_text().split()
        settings = {
            "GOTOOLCHAIN": "go" + module[module.index("go") + 1],
            "GOEXPERIMENT": "simd",
            "CGO_ENABLED": "0",
        }
        tags = "nodynamic,cuda" if os.environ.get("FACEFOLD_CUDA") == "1" else "nodynamic"
        flags = [f"-tags={tags}", "-ldflags=-s -w", "-o", "python/facefold/bin/"]
        subprocess.run(
            [go, "build", *flags, "./cmd/facefold"],
            cwd=self.root,
            env=os.environ | settings,
            check=True,
        )
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{platform_tag(static='cuda' not in tags)}"


def platform_tag(static: bool) -> str:
    """Indexes refuse the tag linux_*. A static program runs on any Linux, and one for CUDA needs glibc."""
    if sys.platform != "linux":
        return next(iter(platform_tags()))
    machine = platform.machine()
    return f"manylinux_2_17_{machine}" + (f".musllinux_1_1_{machine}" if static else "")
