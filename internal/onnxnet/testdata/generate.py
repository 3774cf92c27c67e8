"""Writes a small model for each form of the operators, and what ONNX Runtime gives for it.

Needs numpy, onnx and onnxruntime. The input is sin(i²) in the shape SHAPE.
"""

import base64
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

SHAPE = (1, 2, 7, 6)
RANDOM = np.random.default_rng(0)
# An operator, its inputs after the first (arrays are weights), and its attributes.
Step = tuple[str, list[Any], dict[str, Any]]


def weights(*shape: int) -> np.ndarray:
    return RANDOM.normal(0, 0.5, shape).astype("f4")


def floats(*values: float) -> np.ndarray:
    return np.array(values, "f4")


def conv(outputs: int, inputs: int, size: int, **attributes: Any) -> Step:
    return "Conv", [weights(outputs, inputs, size, size), weights(outputs)], {"kernel_shape": [size, size]} | attributes


def batch_norm(channels: int) -> Step:
    return "BatchNormalization", [*weights(3, channels), 0.5 + abs(weights(channels))], {"momentum": 0.99}


def chain(opset: int, steps: list[Step]) -> bytes:
    """Feed each step with the one before. Its result is called by its number, from "1"."""
    nodes, tensors = [], []
    for i, (operator, inputs, attributes) in enumerate(steps):
        names = [value if isinstance(value, str) else f"w{i}.{j}" for j, value in enumerate(inputs)]
        tensors += [numpy_helper.from_array(v, n) for v, n in zip(inputs, names, strict=True) if not isinstance(v, str)]
        nodes.append(helper.make_node(operator, [str(i), *names], [str(i + 1)], **attributes))
    first = helper.make_tensor_value_info("0", TensorProto.FLOAT, SHAPE)
    last = helper.make_tensor_value_info(str(len(steps)), TensorProto.FLOAT, None)
    graph = helper.make_graph(nodes, "case", [first], [last], tensors)
    return bytes(helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=9).SerializeToString())


def cases() -> Iterator[tuple[str, int, list[Step]]]:
    paddings: list[dict[str, Any]] = [{"pads": [1, 0, 1, 2]}, {"auto_pad": "SAME_UPPER"}, {"auto_pad": "SAME_LOWER"}, {"auto_pad": "VALID"}]
    for padding in paddings:
        window = {"kernel_shape": [2, 3], "strides": [2, 2]} | padding
        yield f"Conv {padding}", 13, [conv(3, 2, 3, strides=[2, 2], **padding)]
        for ceiling in [0, 1] if "pads" in padding else [0]:
            yield f"MaxPool {padding} {ceiling}", 13, [("MaxPool", [], window | {"ceil_mode": ceiling})]
            for counted in [0, 1]:
                options = {"ceil_mode": ceiling, "count_include_pad": counted}
                yield f"AveragePool {padding} {options}", 19, [("AveragePool", [], window | options)]
    for mode, mapping in itertools.product(["nearest", "linear", "cubic"], ["half_pixel", "asymmetric", "align_corners"]):
        how = {"mode": mode, "coordinate_transformation_mode": mapping}
        yield f"Resize to sizes {how}", 13, [("Resize", ["", "", np.array([1, 2, 4, 11])], how)]
        yield f"Resize by scales {how}", 13, [("Resize", ["", floats(1, 1, 1.3, 0.7)], how)]
    yield "Resize without outside", 13, [("Resize", ["", floats(1, 1, 2, 0.5)], {"mode": "cubic", "exclude_outside": 1})]
    yield "Resize at 10", 10, [("Resize", [floats(1, 1, 1.5, 0.6)], {})]
    yield "Upsample at 7", 7, [("Upsample", [], {"scales": [1.0, 1.0, 2.0, 1.5], "mode": "linear"})]
    yield "Clip at 9", 9, [("Clip", [], {"min": -0.3, "max": 0.5})]
    yield "Pad at 9", 9, [("Pad", [], {"pads": [0, 0, 1, 0, 0, 0, 0, 2], "value": 2.0})]
    yield "Slice at 9", 9, [("Slice", [], {"starts": [1], "ends": [-2], "axes": [2]})]
    yield "Softmax at 11", 11, [("Softmax", [], {})]
    yield "GlobalMaxPool", 13, [("GlobalMaxPool", [], {}), ("Flatten", [], {}), ("LpNormalization", [], {})]
    yield "Sum of three", 13, [("Tanh", [], {}), ("Sum", ["0", "0"], {})]
    for operator in ["Gelu", "HardSwish", "HardSigmoid", "LeakyRelu", "Elu", "Selu", "Softplus", "Erf", "LogSoftmax"]:
        yield operator, 20, [(operator, [], {})]
    yield "LayerNormalization", 17, [("LayerNormalization", [weights(6), weights(6)], {})]
    for width in [5, 16, 40]:
        plain: list[Step] = [
            ("Sub", [floats(0.2)], {}),
            conv(width, 2, 3, pads=[1, 0, 2, 1]),
            batch_norm(width),
            ("Clip", [np.array(0, "f4"), np.array(2, "f4")], {}),
            conv(width, 1, 3, group=width, pads=[1] * 4),
            ("PRelu", [weights(width, 1, 1)], {}),
            ("Add", ["3"], {}),
            conv(width, 1, 3, group=width, pads=[1] * 4, strides=[2, 2]),
            ("Relu", [], {}),
            ("Mul", [weights(1, width, 1, 1)], {}),
            conv(4, width, 1),
            ("MaxPool", [], {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}),
        ]
        yield f"plain {width}", 13, plain
        yield f"plain {width} to a vector", 13, [*plain, ("Flatten", [], {}), ("Gemm", [weights(3, 16)], {"transB": 1}), batch_norm(3)]
        yield f"not plain {width}", 13, [*plain, ("Tanh", [], {})]
    yield "refused LRN", 13, [("LRN", [], {"size": 3})]
    yield "refused Pad", 13, [("Pad", [np.array([0, 0, 1, 0, 0, 0, 0, 2])], {"mode": "edge"})]
    yield "refused Resize", 18, [("Resize", ["", floats(2, 2)], {"axes": [2, 3]})]


def main() -> None:
    image = np.sin(np.arange(np.prod(SHAPE)) ** 2).astype("f4").reshape(SHAPE)
    with open(Path(__file__).with_name("operators.jsonl"), "w") as file:
        for name, opset, steps in cases():
            model = chain(opset, steps)
            (result,) = onnxruntime.InferenceSession(model).run(None, {"0": image})
            values = [float(f"{value:.6g}") for value in result.ravel()]
            print(json.dumps({"name": name, "model": base64.b64encode(model).decode(), "want": values}), file=file)


if __name__ == "__main__":
    main()
