"""Writes the photos in this folder. Needs numpy, pillow, pillow-heif and exiftool.

Everything in same/ shows picture.png; in large/, four times as large; in grey/,
its luma; in clear/, the picture with its right half transparent.
"""

import shutil
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pillow_heif
from PIL import Image

HERE = Path(__file__).parent
VIDEO = {"matrix_coefficients": 1, "full_range_flag": 0}
Turn = Image.Transpose
# What stores an upright picture under each value of the Exif orientation.
STORED = {
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_90,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_270,
}


def save(image: Image.Image, name: str, **options: Any) -> None:
    (HERE / name).parent.mkdir(exist_ok=True)
    image.save(HERE / name, **options)


def save_turned(image: Image.Image, orientation: int, extension: str) -> None:
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = image.transpose(STORED[orientation])
    save(stored, f"same/turned{orientation}.{extension}", exif=exif.tobytes(), quality=90)


def main() -> None:
    pillow_heif.register_heif_opener()
    y, x = np.mgrid[0:1:27j, 0:1:41j]
    picture = Image.fromarray((255 * np.dstack([x, y, (1 - x) * (1 - y)])).astype("u1"))
    save(picture, "picture.png")
    line = Image.new("RGB", (160, 64), "black")
    line.paste("white", (0, 0, 160, 1))
    for extension in ["png", "heic", "avif"]:
        save(line, f"topline.{extension}", quality=95)

    for extension in ["jpg", "webp", "heic", "avif", "gif", "bmp", "ppm"]:
        save(picture, f"same/plain.{extension}", quality=90)
    for orientation in STORED:
        for extension in ["jpg", "heic", "avif"]:
            save_turned(picture, orientation, extension)
    for extension in ["png", "webp", "tiff"]:
        exif = Image.Exif()
        exif[0x0112] = 6
        save(picture.transpose(STORED[6]), f"same/turned6.{extension}", exif=exif.tobytes())
    save(picture, "same/progressive.jpg", progressive=True, quality=90)
    save(picture, "same/rgb.jpg", keep_rgb=True, quality=90)
    save(picture.convert("CMYK"), "same/cmyk.jpg", quality=90)
    save(picture.convert("CMYK"), "same/cmyk.tiff")
    save(picture, "same/lzw.tiff", compression="tiff_lzw")
    save(picture, "same/jpeg.tiff", compression="jpeg", quality=90)
    save(picture.quantize(), "same/palette.png")
    save(picture, "same/lossless.webp", lossless=True)
    save(picture, "same/video-range.heic", quality=90, **VIDEO)
    save(picture, "same/chroma444.heic", quality=90, chroma=444)
    save(picture, "same/chroma422.heic", quality=90, chroma=422)
    # Phones store a grid of tiles.
    large = picture.resize((164, 108), Image.Resampling.BILINEAR)
    save(large, "large/plain.heic", quality=70)
    save(large, "large/tiles.heic", quality=70, tile_size=64)
    save(large, "large/video-tiles.heic", quality=70, tile_size=64, **VIDEO)
    save(large, "large/thumbnails.heic", quality=70, tile_size=64, thumbnails=[48, 96])
    turned = Image.Exif()
    turned[0x0112] = 6
    save(large.transpose(STORED[6]), "large/turned-thumbnails.heic", quality=70, thumbnails=[48, 96], exif=turned.tobytes())
    # A soft picture in 24 tiles, of which one, near a corner, is sharp.
    subject = picture.resize((384, 256), Image.Resampling.BICUBIC)
    subject.paste(Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32), np.uint8)).resize((64, 64)), (256, 192))
    save(subject, "subject.heic", quality=40, tile_size=64, thumbnails=[48])
    save(picture, "same/rgb.heic", quality=90, chroma=444, matrix_coefficients=0)
    deep = pillow_heif.from_bytes("RGB;16", picture.size, (np.array(picture, "<u2") * 257).tobytes())
    deep.save(HERE / "same/deep.heic", quality=90)
    for extension in ["webp", "gif", "png", "avif"]:
        frames = [picture.rotate(180)]
        save(picture, f"same/animated.{extension}", save_all=True, append_images=frames, quality=90)

    grey = picture.convert("L")
    for extension in ["jpg", "png", "pgm", "heic", "avif"]:
        save(grey, f"grey/plain.{extension}", quality=90)
    for extension in ["png", "pgm", "tiff"]:
        save(Image.fromarray(np.array(grey, "u2") * 257), f"grey/deep.{extension}")

    clear = picture.copy()
    clear.putalpha(Image.fromarray(255 * (x < 0.5).astype("u1")))
    for extension in ["png", "webp", "tiff", "gif", "avif"]:
        save(clear, f"clear/plain.{extension}")

    # Noise, and what Pillow makes of it.
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (23, 37, 3), "u1"))
    save(noise, "noise.png")
    for width, height in [(9, 5), (16, 31), (50, 23)]:
        resized = noise.resize((width, height), Image.Resampling.BILINEAR)
        save(resized, f"resized/{width}x{height}.png")
    for name, subsampling in [("444", 0), ("422", 1), ("420", 2)]:
        save(noise, f"libjpeg/{name}.jpg", subsampling=subsampling)
        save(Image.open(HERE / f"libjpeg/{name}.jpg"), f"libjpeg/{name}.png")
    save(noise, "libjpeg/progressive.jpg", progressive=True, restart_marker_blocks=2, quality=95)
    save(Image.open(HERE / "libjpeg/progressive.jpg"), "libjpeg/progressive.png")

    # For the decoder that shrinks. The size is no whole number of blocks.
    busy = Image.blend(noise.resize((147, 83), Image.Resampling.BICUBIC), large.resize((147, 83)), 0.5)
    save(busy.convert("L"), "shrunk/grey.jpg", quality=95)
    save(busy, "shrunk/444-optimised.jpg", subsampling=0, quality=100, optimize=True)
    save(busy, "shrunk/422-restarts.jpg", subsampling=1, restart_marker_blocks=3)
    save(busy, "shrunk/420.jpg", quality=30)
    save(busy, "shrunk/progressive.jpg", progressive=True)
    save(busy.convert("L"), "shrunk/progressive-grey.jpg", progressive=True, restart_marker_rows=1)
    (HERE / "tagged").mkdir(exist_ok=True)
    for name in ["plain.jpg", "palette.png", "plain.webp", "plain.heic", "plain.avif", "lzw.tiff"]:
        copy = shutil.copy(HERE / "same" / name, HERE / "tagged")
        subprocess.run(["exiftool", "-q", "-overwrite_original", "-XMP:Rating=4", "-EXIF:Artist=a name", copy], check=True)


if __name__ == "__main__":
    main()
