"""The join of `overlaps.cpp`, by a peer: overlap_peers.py READS FEATURES superintervals|ALGORITHM.

ALGORITHM is one of polars-bio's. It prints the same checksum, and then the seconds of the join.
"""

import importlib
import itertools
import sys
import time

import numpy as np
import numpy.typing as npt

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)

Numbers = npt.NDArray[np.int32]
Stretches = dict[str, Numbers]


def stretches(count: int, seed: int, longest: int) -> Stretches:
    bits = (np.arange(count, dtype=np.uint64) + np.uint64(seed)) * GOLDEN_RATIO
    bits = (bits ^ bits >> HALF) * GOLDEN_RATIO
    start = ((bits >> HALF) % np.uint64(250_000_000)).astype(np.int32)
    end = start + ((bits >> np.uint64(8)) % np.uint64(longest)).astype(np.int32)
    return {"id": np.arange(count, dtype=np.int32), "start": start, "end": end}


def with_superintervals(reads: Stretches, features: Stretches) -> tuple[Numbers, Numbers, float]:
    library = importlib.import_module("superintervals")  # By name: it has no type hints.
    ids = features["id"].tolist()
    start = time.perf_counter()
    index = library.IntervalMap.from_arrays(features["start"], features["end"], ids)
    index.build()
    found = index.search_values_batch(reads["start"], reads["end"])
    seconds = time.perf_counter() - start
    partners = np.fromiter(itertools.chain.from_iterable(found), np.int32)
    return np.repeat(reads["id"], list(map(len, found))), partners, seconds


def with_polars_bio(
    reads: Stretches, features: Stretches, algorithm: str
) -> tuple[Numbers, Numbers, float]:
    polars, library = map(importlib.import_module, ("polars", "polars_bio"))
    library.set_option("datafusion.execution.target_partitions", "2")
    frames = [
        polars.DataFrame(each).with_columns(chrom=polars.lit("1")) for each in (reads, features)
    ]
    for frame in frames:
        frame.config_meta.set(coordinate_system_zero_based=False)  # Both ends count.
    start = time.perf_counter()
    pairs = library.overlap(*frames, algorithm=algorithm).select("id_1", "id_2").collect()
    return pairs["id_1"].to_numpy(), pairs["id_2"].to_numpy(), time.perf_counter() - start


def main() -> None:
    sides = stretches(int(sys.argv[1]), 0, 300), stretches(int(sys.argv[2]), 10**9, 3000)
    if sys.argv[3] == "superintervals":
        reads, features, seconds = with_superintervals(*sides)
    else:
        reads, features, seconds = with_polars_bio(*sides, sys.argv[3])
    print((reads ^ features).sum(dtype=np.int64), seconds)


if __name__ == "__main__":
    main()
