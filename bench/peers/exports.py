"""Exports published models to ONNX, with PyTorch's result for a photo: exports.py PHOTO FOLDER."""

import sys

import numpy as np
import timm
import torch
from PIL import Image
from transformers import AutoModel

if __name__ == "__main__":
    folder, photo = sys.argv[2], Image.open(sys.argv[1]).resize((224, 224))
    photo.save(f"{folder}/photo.png")
    x = torch.from_numpy(np.asarray(photo, np.float32) / 127.5 - 1).permute(2, 0, 1)[None]
    models = {
        "dinov2-small": AutoModel.from_pretrained("facebook/dinov2-small"),
        "resnet18": timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=0),
    }
    for name, model in models.items():
        np.save(f"{folder}/{name}.npy", model.eval()(x)[0].detach().numpy())
        torch.onnx.export(model, (x,), f"{folder}/{name}.onnx", dynamo=False)
