"""The build hook that compiles the Go program into the wheel."""

import os
import shutil
import subprocess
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
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"
