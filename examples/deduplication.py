"""Merge duplicate records. Each pair of names is one noisy judgement, and the number of firms is unknown."""

from difflib import SequenceMatcher
from itertools import combinations

import pandas as pd

from planted.parities import recover

RECORDS = [
    "Harbour Street Bakery",
    "Harbor St Bakery",
    "The Harbour Bakery",
    "Harbour Street Garage",
    "Harbour St. Garage Ltd",
    "Northern Paper Mill",
    "Northern Papermill Co",
    "Orchard Books",
]


def measure():
    pairs = [(one, other, SequenceMatcher(None, one, other).ratio() - 0.67) for one, other in combinations(RECORDS, 2)]
    return recover(pd.DataFrame(pairs, columns=["source", "target", "weight"]), k=None, prove=True)


if __name__ == "__main__":
    result = measure()
    print(result.summary(), result.to_frame().sort_values("group").to_string(index=False), sep="\n")
