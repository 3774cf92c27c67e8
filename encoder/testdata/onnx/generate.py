"""Writes small random recognisers, and what ONNX Runtime gives for input.png.

Needs numpy, pillow, onnx and onnxruntime.
"""

import json
from pathlib import Path

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

HERE = Path(__file__).parent
SIDE = 16
node = helper.make_node


def recogniser(first: list, shape: list, listed: bool) -> bytes:
    """The layers of ArcFace and SFace, after those in first, which must give "x"."""
    random = np.random.default_rng(1)
    sizes = {"k1": (8, 3, 3, 3), "k2": (8, 1, 3, 3), "slope": (8, 1, 1), "fc": (6, 512)}
    sizes |= {"gain": (8,), "bias": (8,), "mean": (8,), "fc_bias": (6,), "last_slope": (6,)}
    weights = {name: random.normal(0, 0.7, size) for name, size in sizes.items()}
    weights |= {"variance": random.uniform(0.5, 2, 8), "half": np.array([127.5])}
    weights |= {"scale": np.array([1 / 128])}
    nodes = [
        *first,
        node("Conv", ["x", "k1"], ["a"], pads=[1] * 4, strides=[2, 2], kernel_shape=[3, 3]),
        node("BatchNormalization", ["a", "gain", "bias", "mean", "variance"], ["b"]),
        node("PRelu", ["b", "slope"], ["c"]),
        node("Conv", ["c", "k2"], ["d"], pads=[1] * 4, group=8, kernel_shape=[3, 3]),
        node("Sum", ["c", "d"], ["e"]),
        node("Dropout", ["e"], ["f"]),
        node("Flatten", ["f"], ["g"]),
        node("Gemm", ["g", "fc", "fc_bias"], ["h"], transB=1),
        node("PRelu", ["h", "last_slope"], ["features"]),
    ]
    used = {name for n in nodes for name in n.input}
    tensors = [numpy_helper.from_array(w.astype("f4"), n) for n, w in weights.items() if n in used]
    inputs = {"data": shape} | {t.name: list(t.dims) for t in tensors if listed}
    graph = helper.make_graph(
        nodes,
        "recogniser",
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, s) for n, s in inputs.items()],
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, [shape[0], 6])],
        tensors,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 11)], ir_version=6)
    return bytes(model.SerializeToString())


def main() -> None:
    pixels = np.random.default_rng(0).integers(0, 256, (SIDE, SIDE, 3), "u1")
    Image.fromarray(pixels).save(HERE / "input.png")
    planes = pixels.transpose(2, 0, 1)
    plain = [node("Identity", ["data"], ["x"])]
    scaling = [node("Sub", ["data", "half"], ["s"]), node("Mul", ["s", "scale"], ["x"])]
    turning = [node("Transpose", ["data"], ["x"], perm=[0, 3, 1, 2])]
    cases = {
        "arcface": (recogniser(plain, ["n", 3, SIDE, SIDE], False), planes / 127.5 - 1),
        "sface": (recogniser(scaling, [1, 3, SIDE, SIDE], True), planes),
        "open": (
            recogniser(turning, ["n", "h", "w", 3], False),
            (pixels[..., ::-1] - [104, 117, 123]) / [50, 60, 70],
        ),
    }
    expected = {}
    for name, (model, batch) in cases.items():
        (HERE / f"{name}.onnx").write_bytes(model)
        outputs = onnxruntime.InferenceSession(model).run(None, {"data": batch[None].astype("f4")})
        expected[name] = outputs[0][0].tolist()
    (HERE / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
