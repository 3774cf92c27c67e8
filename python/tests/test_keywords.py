"""The functions have a keyword for each flag of their command, and each keyword reaches the program."""

import inspect
import re
from typing import Any

import pytest

import facefold
from conftest import run
from facefold import _bridge, _task

TASKS = [
    *("audit", "duplicates", "embed", "enroll", "entropy", "evaluate", "explain", "identify"),
    *("names", "people", "predict", "raters", "report", "score", "select", "stars", "suggest"),
]
# A value for each keyword that does not take 7.
VALUES = {
    "describe": ("high", "low"),
    "scale": (1, 5),
    "resample": (2, 2, 3),
    "shard": (1, 4),
    "onnx_mean": (1, 2, 3),
    "onnx_std": (1, 2, 3),
}


def keywords(name: str) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(getattr(facefold, name)).parameters)


@pytest.mark.parametrize("name", [*TASKS, "rate"])
def test_each_flag_is_a_keyword(name: str) -> None:
    usage = run("score" if name == "report" else name, "--help")
    flags = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", usage, re.MULTILINE))
    renamed = {"as": "as_", "count": "n"}
    lacking = {renamed.get(flag, flag.replace("-", "_")) for flag in flags} - keywords(name).keys()
    assert lacking <= {"help", "json", "list", "no_open", "seed", name}
    assert all(keyword.annotation is not keyword.empty for keyword in keywords(name).values())
    assert all(keyword.kind is not keyword.VAR_KEYWORD for keyword in keywords(name).values())


class Sent(Exception):
    """Carries a request that was not made."""


def request(name: str, arguments: dict[str, Any]) -> Any:
    with pytest.raises(Sent) as sent:
        getattr(facefold, name)(**arguments)
    return sent.value.args


@pytest.mark.parametrize("name", TASKS)
def test_each_keyword_changes_the_request(name: str, monkeypatch: pytest.MonkeyPatch) -> None:
    def intercept(kind: str, body: Any, arrays: Any, *, task: str, progress: Any) -> None:
        encoded, packed = _bridge._encode(body, {})
        raise Sent(kind, encoded, [array.tobytes() for array in packed.values()], progress)

    monkeypatch.setattr(_task, "call", intercept)
    parameters = keywords(name)
    least = {key: "1" for key, parameter in parameters.items() if parameter.default is parameter.empty}
    least |= dict.fromkeys({"onnx_mean", "onnx_std"} & parameters.keys(), 1)
    plain = request(name, least)
    for keyword in parameters:
        assert request(name, least | {keyword: VALUES.get(keyword, "7")}) != plain, keyword
