"""Writes rendered/, whose photos show picture.png, four times as large, in other colour spaces.

Needs numpy, pillow, pillow-heif and libheif's heif-enc.
"""

import struct
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

HERE = Path(__file__).parent
FOLDER = HERE / "rendered"
SIZE = (164, 108)
# The chromaticities of red, green and blue, and of white.
SRGB = [(0.64, 0.33), (0.30, 0.60), (0.15, 0.06)]
ADOBE = [(0.64, 0.33), (0.21, 0.71), (0.15, 0.06)]
P3 = [(0.68, 0.32), (0.265, 0.69), (0.15, 0.06)]
BT2020 = [(0.708, 0.292), (0.17, 0.797), (0.131, 0.046)]
D65, D50 = np.array([0.95046, 1, 1.08906]), np.array([0.9642, 1, 0.8249])
BRADFORD = np.array([[0.8951, 0.2664, -0.1614], [-0.7502, 1.7135, 0.0367], [0.0389, -0.0685, 1.0296]])


def to_xyz(primaries: list[tuple[float, float]]) -> np.ndarray:
    columns = np.array([[x, y, 1 - x - y] for x, y in primaries]).T
    return columns * np.linalg.solve(columns, D65)


def fixed(*values: float) -> bytes:
    return b"".join(struct.pack(">i", round(value * 65536)) for value in values)


def profile(primaries: list[tuple[float, float]], curve: bytes) -> bytes:
    """Return the least of an ICC profile."""
    to_d50 = np.linalg.inv(BRADFORD) @ np.diag((BRADFORD @ D50) / (BRADFORD @ D65)) @ BRADFORD
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(*D50)}
    for channel, column in zip((b"r", b"g", b"b"), (to_d50 @ to_xyz(primaries)).T, strict=True):
        tags |= {channel + b"XYZ": b"XYZ \0\0\0\0" + fixed(*column), channel + b"TRC": curve}
    table, bodies, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, body in tags.items():
        table += name + struct.pack(">II", start + len(bodies), len(body))
        bodies += body + bytes(-len(body) % 4)
    header = struct.pack(">I4xI12s12x4s28x", start + len(bodies), 0x04000000, b"mntrRGB XYZ ", b"acsp") + fixed(*D50)
    return header.ljust(128, b"\0") + table + bodies


def pq(light: np.ndarray) -> np.ndarray:
    power = (light * 203 / 10000) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375


def hlg(light: np.ndarray) -> np.ndarray:
    screen = light * 203 / 1000
    scene = screen * np.maximum(screen @ [0.2627, 0.678, 0.0593], 1e-9)[..., None] ** (1 / 1.2 - 1)
    logarithm = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), logarithm)


def save_deep_heic(signal: np.ndarray, name: str, transfer: int, **options: object) -> None:
    image = pillow_heif.from_bytes("RGB;16", SIZE, (signal * 65535).round().astype("<u2").tobytes())
    tags = {"color_primaries": 9, "transfer_characteristics": transfer, "matrix_coefficients": 9, "full_range_flag": 1}
    image.save(FOLDER / name, quality=85, **tags | options)


def save_pq_png(signal: np.ndarray, name: str) -> None:
    samples = (signal * 1023).round().astype(int) * 64
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in samples)
    chunks = [
        b"IHDR" + struct.pack(">IIBB3x", *SIZE, 16, 2),
        b"cICP\x09\x10\0\1",
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    (FOLDER / name).write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(framed))


def main() -> None:
    pillow_heif.register_heif_opener()
    FOLDER.mkdir(exist_ok=True)
    signal = np.array(Image.open(HERE / "picture.png").resize(SIZE, Image.Resampling.BILINEAR)) / 255
    light = np.where(signal <= 0.04045, signal / 12.92, ((signal + 0.055) / 1.055) ** 2.4)

    def in_primaries(primaries: list[tuple[float, float]]) -> np.ndarray:
        return (light @ np.linalg.solve(to_xyz(primaries), to_xyz(SRGB)).T).clip(0, 1)

    wide = in_primaries(BT2020)
    save_deep_heic(pq(wide), "pq.heic", 16)
    save_deep_heic(pq(wide), "pq-444.heic", 16, chroma=444)
    save_deep_heic(pq(wide), "pq-video-422.heic", 16, chroma=422, full_range_flag=0)
    save_deep_heic(pq(wide), "pq-tiles.heic", 16, tile_size=64, thumbnails=[96])
    save_deep_heic(hlg(wide), "hlg.heic", 18)
    save_pq_png(pq(wide), "pq.png")
    avif = FOLDER / "pq.avif"
    subprocess.run(["heif-enc", "-A", "-b", "12", "-q", "90", FOLDER / "pq.png", "-o", avif], check=True)
    avif.write_bytes(avif.read_bytes().replace(b"nclx\0\2\0\2", b"nclx\0\x09\0\x10"))  # heif-enc states no colours

    wide = in_primaries(P3)
    signal = np.where(wide <= 0.0031308, 12.92 * wide, 1.055 * wide ** (1 / 2.4) - 0.055)
    picture = Image.fromarray((255 * signal).round().astype("u1"))
    curve = b"para\0\0\0\0\0\3\0\0" + fixed(2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92, 0.04045)
    for extension in ["jpg", "png", "webp", "heic", "avif"]:
        picture.save(FOLDER / f"p3.{extension}", quality=95, icc_profile=profile(P3, curve))
    picture.save(FOLDER / "p3-tiles.heic", quality=85, tile_size=64, icc_profile=profile(P3, curve))
    picture.save(FOLDER / "p3-numbered.heic", quality=85, color_primaries=12, transfer_characteristics=13)

    picture = Image.fromarray((255 * in_primaries(ADOBE) ** (256 / 563)).round().astype("u1"))
    power = b"curv\0\0\0\0" + struct.pack(">IH", 1, 563)
    picture.save(FOLDER / "adobe.tiff", compression="jpeg", quality=95, icc_profile=profile(ADOBE, power))
    table = b"curv\0\0\0\0" + struct.pack(">I", 64) + (65535 * np.linspace(0, 1, 64) ** 2.2).astype(">u2").tobytes()
    picture.save(FOLDER / "adobe.jpg", quality=95, icc_profile=profile(ADOBE, table))


if __name__ == "__main__":
    main()
