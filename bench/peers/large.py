"""The large SigLIP 2 with transformers, in bfloat16 and float32: PHOTOS OUT.npz WORD."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoTokenizer, SiglipModel

SOURCE = {
    "pretrained_model_name_or_path": "google/siglip2-large-patch16-256",
    "revision": "787800c8990e6f058423089178e718139608408c",
}
TEMPLATES = ["{}", "this looks {}.", "a photo of a {} face.", "a {} person."]


def views(tower: torch.nn.Module, paths: list[Path], kind: torch.dtype) -> np.ndarray:
    rows = []
    for start in range(0, len(paths), 4):
        photos = [
            Image.open(p).convert("RGB").resize((256, 256), Image.Resampling.BILINEAR) for p in paths[start : start + 4]
        ]
        pixels = torch.from_numpy(np.stack([np.asarray(photo) for photo in photos])).permute(0, 3, 1, 2) / 127.5 - 1
        output = tower(pixel_values=pixels.to(kind), output_hidden_states=True)
        blocks = [output.hidden_states[block].float().mean(1) for block in (16, 18, 20, 22, 24)]
        rows.append(torch.stack([output.pooler_output.float(), *blocks], 1))
    return torch.cat(rows).numpy()


def main(photos: str, output: str, word: str) -> None:
    model, paths = SiglipModel.from_pretrained(**SOURCE).eval().requires_grad_(False), sorted(Path(photos).iterdir())
    texts = [template.format(word) for template in TEMPLATES]
    tokens = AutoTokenizer.from_pretrained(**SOURCE)(texts, padding="max_length", max_length=64, return_tensors="pt")
    embeddings = torch.nn.functional.normalize(model.text_model(input_ids=tokens.input_ids).pooler_output)
    exact, tower = views(model.vision_model, paths[:8], torch.float32), model.vision_model.to(torch.bfloat16)
    views(tower, paths[:4], torch.bfloat16)
    start = time.perf_counter()
    rounded = views(tower, paths, torch.bfloat16)
    print(json.dumps({"seconds": time.perf_counter() - start}))
    np.savez(output, exact=exact, rounded=rounded, word=embeddings.mean(0).numpy())


if __name__ == "__main__":
    main(*sys.argv[1:])
