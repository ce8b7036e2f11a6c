"""The inputs of the pipelines section: orders, and four tables that they refer to."""

import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from datasets import WORDS, choices, dates, phrases, seeded, warm

RATES = {"EUR": "1.0000", "USD": "0.9213", "GBP": "1.1704", "CHF": "1.0387", "SEK": "0.0871"}
SEGMENTS = ("consumer", "corporate", "home office", "public sector")
STATUSES = ("paid",) * 7 + ("open",) * 2 + ("refunded",)
REGIONS = [f"{side} {word}" for side in ("upper", "lower") for word in WORDS]
STORES = 200
UNKNOWN_SHARE = 0.01  # Of the orders' customers.
BAD_SHARE = 0.001  # Of the amounts in orders.csv.


def write(directory: Path, rows: int) -> None:
    random = seeded("pipelines")
    customers, products = rows // 100, rows // 1000

    def lookup(name: str, count: int, column: str, values: tuple[str, ...] | list[str]) -> None:
        ids = random.permutation(count) + 1
        names = phrases(random, count, 3)
        table = pl.DataFrame({"id": ids, "name": names, column: choices(random, values, count)})
        table.write_csv(directory / f"{name}.csv")

    lookup("customers", customers, "segment", SEGMENTS)
    lookup("products", products, "category", WORDS)
    lookup("stores", STORES, "region", REGIONS)
    rates = pl.DataFrame({"currency": list(RATES), "euros": list(RATES.values())})
    rates.write_csv(directory / "rates.csv")

    cents = pl.Series(np.ceil(random.lognormal(8, 1.2, rows)).astype(np.int64))
    orders = pl.DataFrame(
        {
            "id": np.arange(1, rows + 1),
            "placed": dates(random, rows),
            "customer": random.integers(1, round(customers / (1 - UNKNOWN_SHARE)) + 1, rows),
            "product": random.integers(1, products + 1, rows),
            "store": random.integers(1, STORES + 1, rows),
            "currency": choices(random, list(RATES), rows),
            "status": choices(random, STATUSES, rows),
            "amount": (cents // 100).cast(pl.String)
            + "."
            + (cents % 100).cast(pl.String).str.zfill(2),
        }
    )
    orders.write_csv(directory / "clean_orders.csv")
    is_bad = pl.Series(random.random(rows) < BAD_SHARE)
    damaged = pl.when(is_bad).then(pl.lit("n/a")).otherwise("amount").alias("amount")
    orders.with_columns(damaged).write_csv(directory / "orders.csv")


def prepare(rows: int, root: Path) -> Path:
    """Generates the files if they are missing, and returns their directory."""
    directory = root / str(rows) / "pipelines"
    if not directory.exists():
        directory.parent.mkdir(parents=True, exist_ok=True)
        # Renamed when whole, so that an interrupted run leaves nothing to be reused.
        staging = Path(tempfile.mkdtemp(dir=directory.parent))
        write(staging, rows)
        staging.rename(directory)
    for path in directory.iterdir():
        warm(path)
    return directory
