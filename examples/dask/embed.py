"""Embed a folder of photos on a Dask cluster, into Parquet parts.

    python examples/dask/embed.py photos parts --scheduler tcp://HOST:8786
    facefold score parts --ratings ratings.csv

Every worker needs the facefold package, and must see both folders under the
same paths. Give each machine one worker with one thread: a task uses all cores.
"""

import argparse
import math
import sys
from pathlib import Path

from distributed import Client, as_completed
from tqdm import tqdm

from facefold import PhotoEmbedder, find_photos


def embed_folder(client: Client, embedder: PhotoEmbedder, parts: Path, photos_per_part: int = 1000) -> dict[str, str]:
    """Embed the embedder's folder, and return the notes on photos that have one.

    A part appears whole or not at all, so Dask can repeat the task of a worker
    that died, and the feature cache lets the repeat skip what was done.
    """
    ids = find_photos(embedder.folder or ".")
    count = math.ceil(len(ids) / photos_per_part)
    shares = [ids[len(ids) * k // count : len(ids) * (k + 1) // count] for k in range(count)]
    paths = [parts.resolve() / f"part-{k}-of-{count}.parquet" for k in range(count)]
    if strays := set(parts.resolve().glob("*.parquet")) - set(paths):
        raise FileExistsError(f"{min(strays)} is from another run: use an empty folder")
    parts.mkdir(parents=True, exist_ok=True)

    notes: dict[str, str] = {}
    tasks = client.map(embedder.write, shares, paths, pure=False)
    for task in tqdm(as_completed(tasks), total=count, unit="part", disable=None):
        notes |= task.result()
    return notes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path)
    parser.add_argument("parts", type=Path)
    parser.add_argument("--scheduler", help="its address; the default is a local one")
    parser.add_argument("--encoder", default="siglip2")
    parser.add_argument("--photos-per-part", type=int, default=1000)
    args = parser.parse_args()

    embedder = PhotoEmbedder(args.encoder, folder=args.photos.resolve(), progress=False)
    local = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with Client(args.scheduler) if args.scheduler else Client(**local) as client:
        notes = embed_folder(client, embedder, args.parts, args.photos_per_part)
    for item, note in sorted(notes.items()):
        print(f"{item!r}: {note}", file=sys.stderr)


if __name__ == "__main__":
    main()
