"""Measures identification on ORL, and rewrites the table in docs/papers.md."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "papers.md"
START, END = "<!-- make paper-orl -->\n", "<!-- end -->\n"
SIZES = [3, 4, 5, 6, 7, 8]
PUBLISHED = [70.5, 87.2, 95.2, 97.0, 97.5, 98.2]
RULES = ["entropy", "entropy-literal", "pca", "2dpca", "1nn", "auto"]


def line(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |\n"


def main(orl: str) -> None:
    command = [str(ROOT / "bin" / "facefold"), "evaluate", orl, "--identify", "--encoder", "pixels", "--json"]
    command += ["--repeats", "20", "--enrolled", ",".join(map(str, SIZES)), "--rule", ",".join(RULES)]
    results = json.loads(subprocess.check_output(command))["results"]
    table = line("rule", "tested on", *SIZES) + "|---|---|" + "--:|" * len(SIZES) + "\n"
    table += line("published by Cao and Li", "all 400", *PUBLISHED)
    for key, tested in [("all", "all 400"), ("unseen", "unseen")]:
        for rule in RULES:
            table += line(f"`{rule}`", tested, *(f"{100 * r[key]:.1f}" for r in results if r["rule"] == rule))
    before, rest = PAGE.read_text(encoding="utf-8").split(START)
    PAGE.write_text(before + START + table + END + rest.split(END, 1)[1], encoding="utf-8")
    print(table, end="")


if __name__ == "__main__":
    main(sys.argv[1])
