"""How well each text fits each photo, by SigLIP 2 in transformers: search.py PHOTOS OUTPUT.csv TEXT..."""

import sys
from pathlib import Path

import pandas as pd
import torch
from PIL import Image
from transformers import AutoModel, AutoProcessor

REPOSITORY, REVISION = "google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
BATCH = 8


def main(folder: str, output: str, *texts: str) -> None:
    model = AutoModel.from_pretrained(REPOSITORY, revision=REVISION).eval()
    processor = AutoProcessor.from_pretrained(REPOSITORY, revision=REVISION)
    paths = sorted(Path(folder).iterdir())
    batches = []
    for start in range(0, len(paths), BATCH):
        photos = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
        batches.append(model.vision_model(**processor(images=photos, return_tensors="pt")).pooler_output)
    tokens = processor(text=list(texts), padding="max_length", max_length=64, return_tensors="pt")
    directions = torch.nn.functional.normalize(model.text_model(**tokens).pooler_output)
    cosines = torch.nn.functional.normalize(torch.cat(batches)) @ directions.T
    pd.DataFrame(cosines.numpy(), pd.Index([path.name for path in paths], name="id"), texts).to_csv(output)


if __name__ == "__main__":
    with torch.inference_mode():
        main(*sys.argv[1:])
