"""Sets of photos by one of imagededup's hashes, at its default distance: imagededup_hash.py PHOTOS METHOD OUTPUT."""

import sys

import pandas as pd
from imagededup import methods
from scipy.sparse import dok_array
from scipy.sparse.csgraph import connected_components

if __name__ == "__main__":
    found = getattr(methods, sys.argv[2])(verbose=False).find_duplicates(image_dir=sys.argv[1])
    places = {name: place for place, name in enumerate(found)}
    links = dok_array((len(places), len(places)))
    for name, others in found.items():
        for other in others:
            links[places[name], places[other]] = 1
    sets = pd.DataFrame({"id": list(places), "set": connected_components(links)[1]})
    sets[sets.duplicated("set", keep=False)].to_csv(sys.argv[3], index=False)
