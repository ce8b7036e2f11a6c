"""The join of `in_program.cpp`, by Polars: in_program.py ORDERS CUSTOMERS RUNS streaming|in-memory.

It prints the same checksum, and then the seconds of the join alone, for each run.
"""

import os
import sys
import time

import numpy as np
import numpy.typing as npt

os.environ["POLARS_MAX_THREADS"] = "2"

import polars as pl

GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)


def id_of(rows: npt.NDArray[np.uint64]) -> npt.NDArray[np.int32]:
    return (rows * np.uint64(2654435761)).astype(np.int32)


def tables(order_count: int, customer_count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = np.arange(customer_count, dtype=np.uint64)
    customers = {
        "customer": id_of(rows),
        "region": (rows % 100).astype(np.int32),
        "credit": rows * 0.5,
    }
    rows = np.arange(order_count, dtype=np.uint64)
    bits = rows * GOLDEN_RATIO
    bits = (bits ^ bits >> HALF) * GOLDEN_RATIO >> HALF
    orders = {
        "id": rows.astype(np.int64),
        "customer": id_of(bits % np.uint64(customer_count)),
        "quantity": (rows % 10).astype(np.int32),
        "price": rows * 0.25,
    }
    return pl.DataFrame(orders), pl.DataFrame(customers)


def main() -> None:
    orders, customers = tables(int(sys.argv[1]), int(sys.argv[2]))
    join = orders.lazy().join(customers.lazy(), on="customer", maintain_order="none")
    for _ in range(int(sys.argv[3])):
        start = time.perf_counter()
        sales = join.collect(engine="streaming" if sys.argv[4] == "streaming" else "in-memory")
        seconds = time.perf_counter() - start
        print((sales["id"] * sales["region"]).sum(), seconds)
        del sales


if __name__ == "__main__":
    main()
