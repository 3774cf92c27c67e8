"""SigLIP 2's views of a folder of photos, with transformers, ONNX Runtime or OpenVINO.

encoder.py ENCODER export FOLDER                       writes float32.onnx and int8.onnx there
encoder.py ENCODER embed ENGINE FOLDER PHOTOS OUT.npy  with the files of export; loading is not timed
encoder.py ENCODER predict PHOTO WEIGHTS.npy           one score from a linear model; the whole process is timed
encoder.py ENCODER word WORD OUT.npy                   a word's direction, as the built-in table has it
"""

import json
import os
import queue
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

# Each has its repository, its revision, the side of its input, and the blocks whose mean token is a view.
ENCODERS = {
    "siglip2": ("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2", 224, [10, 11, 12]),
    "siglip2-large": ("google/siglip2-large-patch16-256", "787800c8990e6f058423089178e718139608408c", 256, [16, 18, 20, 22, 24]),
}
REPOSITORY, REVISION, SIDE, BLOCKS = ENCODERS[sys.argv[1]]
TEMPLATES = ["{}", "this looks {}.", "a photo of a {} face.", "a {} person."]
BATCH = 4
THREADS = int(os.environ["OMP_NUM_THREADS"])

Engine = Callable[[np.ndarray], np.ndarray]


def pixels(path: Path) -> np.ndarray:
    if path.suffix == ".heic":
        import pillow_heif

        pillow_heif.register_heif_opener(thumbnails=False)
    with Image.open(path) as photo:
        photo.draft("RGB", (SIDE, SIDE))
        small = photo.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BILINEAR)
    return np.asarray(small, np.float32).transpose(2, 0, 1) / 127.5 - 1


def tower() -> Any:
    import torch
    from transformers import SiglipVisionModel

    class Views(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.vision = SiglipVisionModel.from_pretrained(REPOSITORY, revision=REVISION)

        def forward(self, batch: torch.Tensor) -> torch.Tensor:
            output = self.vision(pixel_values=batch, output_hidden_states=True)
            return torch.cat([output.pooler_output, *(output.hidden_states[block].mean(1) for block in BLOCKS)], 1)

    return Views().eval().requires_grad_(False)


def torch_engine() -> Engine:
    """It keeps to float32: PyTorch's bfloat16 is slower than OpenVINO's, and crawls on a CPU that lacks it."""
    import torch

    model = tower()
    return lambda batch: model(torch.from_numpy(batch)).numpy()


def openvino_engine(path: str) -> Engine:
    """OpenVINO takes bfloat16 where the CPU has it. Each thread has a request of its own."""
    import openvino

    settings = {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": THREADS, "INFERENCE_NUM_THREADS": THREADS}
    model = openvino.Core().compile_model(path, "CPU", settings)
    requests: queue.Queue[Any] = queue.Queue()
    for _ in range(THREADS):
        requests.put(model.create_infer_request())

    def engine(batch: np.ndarray) -> np.ndarray:
        request = requests.get()
        views = request.infer(batch)[0]
        requests.put(request)
        return views

    return engine


def onnx_engine(path: str) -> Engine:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    session = onnxruntime.InferenceSession(path, options)
    return lambda batch: session.run(None, {"pixels": batch})[0]


def export(folder: str) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic

    plain, example = f"{folder}/float32.onnx", torch.zeros(BATCH, 3, SIDE, SIDE)
    torch.onnx.export(tower(), (example,), plain, input_names=["pixels"], dynamo=False)
    # Without reduce_range, sums saturate on CPUs that lack VNNI.
    quantize_dynamic(plain, f"{folder}/int8.onnx", ["MatMul"], per_channel=True, reduce_range=True)


def embed(name: str, exported: str, folder: str, output: str) -> None:
    library, precision = name.split("-")
    if library == "torch":
        engine = torch_engine()
    else:
        engine = {"onnx": onnx_engine, "openvino": openvino_engine}[library](f"{exported}/{precision}.onnx")
    with ThreadPoolExecutor(THREADS) as pool, ThreadPoolExecutor(THREADS if library == "openvino" else 1) as callers:
        list(callers.map(engine, np.zeros((2, BATCH, 3, SIDE, SIDE), np.float32)))
        start = time.perf_counter()
        decoded = pool.map(pixels, sorted(Path(folder).iterdir()))
        views = list(callers.map(engine, map(np.stack, zip(*[decoded] * BATCH, strict=True))))
    np.save(output, np.vstack(views))
    print(json.dumps({"seconds": time.perf_counter() - start}))


def predict(photo: str, weights: str) -> None:
    print(torch_engine()(pixels(Path(photo))[None]) @ np.load(weights))


def word(text: str, output: str) -> None:
    import torch
    from transformers import AutoTokenizer, SiglipTextModel

    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    tokens = tokenizer([template.format(text) for template in TEMPLATES], padding="max_length", max_length=64, return_tensors="pt")
    model = SiglipTextModel.from_pretrained(REPOSITORY, revision=REVISION).eval().requires_grad_(False)
    np.save(output, torch.nn.functional.normalize(model(input_ids=tokens.input_ids).pooler_output).mean(0).numpy())


if __name__ == "__main__":
    actions: dict[str, Callable[..., None]] = {"export": export, "embed": embed, "predict": predict, "word": word}
    actions[sys.argv[2]](*sys.argv[3:])
