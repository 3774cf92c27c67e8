"""How well a ranking from favourites alone agrees with the ratings of the other photos.

Usage: python3 bench/favourites.py PROGRAM FOLDER, where FOLDER holds photos/ and ratings.csv.
"""

import csv
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

FAVOURITES = 30
DRAWS = 10
FIVE_STARS = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"/></rdf:RDF>"""


def correlation(program: str, photos: Path, ratings: dict[str, float], favourites: list[str]) -> float:
    """Star the favourites in a folder of links, and correlate the others' scores with their ratings."""
    with tempfile.TemporaryDirectory() as folder:
        for name in ratings:
            Path(folder, name).symlink_to(photos / name)
        for name in favourites:
            Path(folder, f"{name}.xmp").write_text(FIVE_STARS)
        command = [program, "score", str(photos), "--ratings", folder]
        table = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    others = [row for row in csv.DictReader(table.splitlines()) if not row["rating"]]
    return statistics.correlation([float(row["score"]) for row in others], [ratings[row["id"]] for row in others])


def main(program: str, data: Path) -> None:
    """Draw the favourites from ever more of the best rated photos."""
    rows = list(csv.reader((data / "ratings.csv").read_text().splitlines()))[1:]
    ratings = {row[0]: float(row[1]) for row in rows}
    best_first = sorted(ratings, key=ratings.__getitem__, reverse=True)
    for best in (FAVOURITES, len(ratings) // 10, len(ratings) // 5):
        if best < FAVOURITES:
            continue
        seeds = range(1 if best == FAVOURITES else DRAWS)
        draws = [random.Random(seed).sample(best_first[:best], FAVOURITES) for seed in seeds]
        found = [correlation(program, data / "photos", ratings, favourites) for favourites in draws]
        print(f"{FAVOURITES} of the best {best}: PC {statistics.mean(found):.3f}, at least {min(found):.3f}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]).resolve())
