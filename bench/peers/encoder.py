"""SigLIP 2's four views of a folder of photos, with transformers or ONNX Runtime.

encoder.py export FOLDER                    writes float32.onnx and int8.onnx there
encoder.py embed ENGINE PHOTOS OUT.npy      ENGINE is torch or an .onnx file; loading is not timed
encoder.py predict PHOTO WEIGHTS.npy        one score from a linear model; the whole process is timed
"""

import json
import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

REPOSITORY, REVISION = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
SIDE, BATCH = 224, 4
THREADS = int(os.environ["OMP_NUM_THREADS"])

Engine = Callable[[np.ndarray], np.ndarray]


def pixels(path: Path) -> np.ndarray:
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
            return torch.cat([output.pooler_output, *(tokens.mean(1) for tokens in output.hidden_states[-3:])], 1)

    torch.set_grad_enabled(False)
    return Views().eval()


def torch_engine() -> Engine:
    import torch

    model = tower()
    return lambda batch: model(torch.from_numpy(batch)).numpy()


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


def embed(name: str, folder: str, output: str) -> None:
    engine = torch_engine() if name == "torch" else onnx_engine(name)
    engine(np.zeros((BATCH, 3, SIDE, SIDE), np.float32))
    start = time.perf_counter()
    paths = sorted(Path(folder).iterdir())
    with ThreadPoolExecutor(THREADS) as pool:
        decoded = pool.map(pixels, paths)
        views = [engine(np.stack(batch)) for batch in zip(*[decoded] * BATCH, strict=True)]
    np.save(output, np.vstack(views))
    print(json.dumps({"seconds": time.perf_counter() - start}))


def predict(photo: str, weights: str) -> None:
    print(torch_engine()(pixels(Path(photo))[None]) @ np.load(weights))


if __name__ == "__main__":
    actions: dict[str, Callable[..., None]] = {"export": export, "embed": embed, "predict": predict}
    actions[sys.argv[1]](*sys.argv[2:])
