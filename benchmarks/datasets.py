"""Seeded input files, generated when first needed and then reused."""

import os
import subprocess
import sys
import sysconfig
import tempfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

import workloads
from workloads import FULL_ROWS, MIB, Table

Integers = NDArray[np.int64]
Random = np.random.Generator

CHUNK_ROWS = 500_000  # Bounds the text in memory, whatever the size of the table.
KEY_LENGTH = 64
HOT_ROW_BYTES = MIB // 4
HEX_DIGITS = np.frombuffer(b"0123456789abcdef", dtype=np.uint8)
WORDS = ("order", "late", "refund", "parcel", "invoice", "thanks", "café", "north", "blue", "desk")


@dataclass(frozen=True)
class Recipe:
    """Key columns, drawn whole because tables share them, and the rest, drawn chunk by chunk."""

    keys: dict[str, Integers]
    fill: Callable[[Random, pl.DataFrame], pl.DataFrame]


def seeded(name: str) -> Random:
    return np.random.default_rng(zlib.crc32(name.encode()))


def key_pool(name: str, count: int, side: str, shared: float = 0.9) -> Integers:
    """`count` distinct keys, of which the two sides have the fraction `shared` in common."""
    own = count - round(count * shared)
    # Both sides span the same range, so that no engine can discard rows by minimum and maximum.
    keys = seeded(name).permutation(count + own) + 1
    return keys[:count] if side == "left" else np.concatenate([keys[: count - own], keys[count:]])


def draw_all(random: Random, keys: Integers, rows: int) -> Integers:
    """`rows` keys in random order, among which each of `keys` appears."""
    return random.permutation(np.concatenate([keys, random.choice(keys, rows - len(keys))]))


def reals(random: Random, rows: int) -> pl.Series:
    """Six decimals, the last not zero: they print alike as text, floats and decimals."""
    millionths = random.integers(100, 10_000_000, rows) * 10 + random.integers(1, 10, rows)
    return pl.Series(millionths / 1e6)


def dates(random: Random, rows: int) -> pl.Series:
    return pl.Series(random.integers(18_000, 20_000, rows), dtype=pl.Int32).cast(pl.Date)


def choices(random: Random, options: Sequence[str], rows: int) -> pl.Series:
    return pl.Series(options).gather(random.integers(0, len(options), rows))


def phrases(random: Random, rows: int, most_words: int, *, punctuated: bool = False) -> pl.Series:
    def phrase() -> str:
        words = [str(word) for word in random.choice(WORDS, random.integers(2, most_words + 1))]
        if punctuated:
            for pattern, share in (('"{}"', 0.2), ("{},", 0.6), ("{}\n", 0.05)):
                if random.random() < share:
                    position = random.integers(len(words) - 1)
                    words[position] = pattern.format(words[position])
        return " ".join(words)

    return choices(random, [phrase() for _ in range(4096)], rows)


def as_text(characters: NDArray[np.uint8]) -> pl.Series:
    """One string for each row of a matrix of ASCII codes."""
    return pl.Series(characters.view(f"S{characters.shape[1]}").ravel()).cast(pl.String)


def scrambled(keys: pl.Series, length: int) -> NDArray[np.uint8]:
    """Hexadecimal digits that look random, but depend on the key alone."""
    state = keys.to_numpy().astype(np.uint64)
    digits = np.empty((len(keys), length), dtype=np.uint8)
    for position in range(length):
        state = (state ^ (state >> np.uint64(29))) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        digits[:, position] = HEX_DIGITS[state >> np.uint64(60)]
    return digits


def db_benchmark(levels: int, side: str, random: Random, rows: int, shared: float = 0.9) -> Recipe:
    """A table of db-benchmark's join task, with the first `levels` of id1, id2 and id3."""
    distinct = [max(10, rows // 1_000_000), max(20, rows // 1_000), rows][:levels]
    shares = (0.9, 0.9, shared)
    keys = {
        f"id{i + 1}": draw_all(random, key_pool(f"id{i + 1}", count, side, shares[i]), distinct[-1])
        for i, count in enumerate(distinct)
    }

    def fill(random: Random, chunk: pl.DataFrame) -> pl.DataFrame:
        return chunk.with_columns(
            *(pl.format("id{}", f"id{i + 1}").alias(f"id{i + 4}") for i in range(levels)),
            reals(random, len(chunk)).alias("v1" if side == "left" else "v2"),
        )

    return Recipe(keys, fill)


def references(random: Random, key: str, distinct: int, rows: int) -> dict[str, Integers]:
    """The keys of an export's big side, which has half as many rows as `x` but wider ones."""
    return {key: random.choice(key_pool(key, distinct, "left"), rows // 2)}


def primary(key: str, distinct: int) -> dict[str, Integers]:
    return {key: seeded(f"{key} order").permutation(key_pool(key, distinct, "right"))}


def tickets(random: Random, rows: int) -> Recipe:
    return Recipe(
        references(random, "account", rows // 100, rows),
        lambda random, chunk: chunk.with_columns(
            ticket="row",
            opened=dates(random, len(chunk)),
            subject=phrases(random, len(chunk), 5, punctuated=True),
            body=phrases(random, len(chunk), 16, punctuated=True),
        ),
    )


def accounts(_: Random, rows: int) -> Recipe:
    return Recipe(
        primary("account", rows // 100),
        lambda random, chunk: chunk.with_columns(
            company=phrases(random, len(chunk), 3) + ", Inc.",
            address=phrases(random, len(chunk), 6, punctuated=True),
        ),
    )


def sku() -> pl.Expr:
    return pl.format("SKU-{}", pl.col("sku").cast(pl.String).str.zfill(8))


def sales(random: Random, rows: int) -> Recipe:
    return Recipe(
        references(random, "sku", rows // 200, rows),
        lambda random, chunk: chunk.with_columns(
            sale="row",
            sku=sku(),
            day=dates(random, len(chunk)),
            quantity=pl.Series(random.integers(1, 100, len(chunk))),
            price=reals(random, len(chunk)),
            store=phrases(random, len(chunk), 2),
        ),
    )


def products(_: Random, rows: int) -> Recipe:
    return Recipe(
        primary("sku", rows // 200),
        lambda random, chunk: chunk.with_columns(
            sku=sku(),
            product=phrases(random, len(chunk), 5),
            category=choices(random, WORDS, len(chunk)),
            weight=reals(random, len(chunk)),
        ),
    )


def urls(keys: pl.Series) -> pl.Series:
    uuids = scrambled(keys, 36)
    uuids[:, [8, 13, 18, 23]] = ord("-")
    sections = pl.Series(WORDS).gather(keys % len(WORDS))
    return "https://shop.example.com/catalogue/" + sections + "/" + as_text(uuids)


def visits(random: Random, rows: int) -> Recipe:
    return Recipe(
        references(random, "url", rows // 20, rows),
        lambda random, chunk: chunk.with_columns(
            visit="row",
            url=urls(chunk["url"]),
            day=dates(random, len(chunk)),
            seconds=reals(random, len(chunk)),
        ),
    )


def pages(_: Random, rows: int) -> Recipe:
    return Recipe(
        primary("url", rows // 20),
        lambda random, chunk: chunk.with_columns(
            url=urls(chunk["url"]),
            section=choices(random, WORDS, len(chunk)),
            words=pl.Series(random.integers(50, 5000, len(chunk))),
        ),
    )


def events(random: Random, rows: int) -> Recipe:
    keys = key_pool("member", rows // 10, "left")
    weights = np.arange(1, len(keys) + 1, dtype=np.float64) ** -1.1
    return Recipe(
        {"member": random.choice(keys, rows // 2, p=weights / weights.sum())},
        lambda random, chunk: chunk.with_columns(
            event="row",
            day=dates(random, len(chunk)),
            action=choices(random, WORDS, len(chunk)),
            amount=reals(random, len(chunk)),
        ),
    )


def members(_: Random, rows: int) -> Recipe:
    return Recipe(
        primary("member", rows // 10),
        lambda random, chunk: chunk.with_columns(
            handle=as_text(scrambled(chunk["member"], 12)),
            city=phrases(random, len(chunk), 2),
            joined=dates(random, len(chunk)),
        ),
    )


def shaped_keys(shape: str, side: str, random: Random, rows: int) -> Recipe:
    """The same join under each shape: only the spelling of the keys differs."""

    def spell(keys: pl.Series) -> pl.Series:
        if shape == "random":
            return as_text(scrambled(keys, KEY_LENGTH))
        if shape == "prefix":
            return keys.cast(pl.String).str.pad_start(KEY_LENGTH, "k")
        # One bit of the number in every other byte, which a weak hash folds together.
        characters = np.full((len(keys), KEY_LENGTH), ord("A"), dtype=np.uint8)
        bits = (keys.to_numpy()[:, None] >> np.arange(KEY_LENGTH // 2)) & 1
        characters[:, ::2] |= (bits << 5).astype(np.uint8)
        return as_text(characters)

    return Recipe(
        {"key": random.permutation(key_pool("key", rows // 5, side))},
        lambda random, chunk: chunk.with_columns(
            reals(random, len(chunk)).alias("v1" if side == "left" else "v2"),
            key=spell(chunk["key"]),
        ),
    )


def hot_key_rows(rows: int) -> tuple[int, int, int]:
    """Rows in each `hot_*` table: of the hot key, of keys that match once, and unmatched."""
    return max(4, 160 * rows // FULL_ROWS), 9 * (rows // 1000), rows // 1000


def hot_key(side: str, random: Random, rows: int) -> Recipe:
    """The hot key has few, wide rows, because its output grows with the square of their count."""
    hot, matched, unmatched = hot_key_rows(rows)
    keys = np.concatenate([np.zeros(hot, np.int64), key_pool("hot", matched + unmatched, side)])
    return Recipe(
        {"key": random.permutation(keys)},
        lambda random, chunk: chunk.with_columns(
            text=pl.when(pl.col("key") == 0)
            .then(pl.col("row").cast(pl.String).str.pad_end(HOT_ROW_BYTES, "x"))
            .otherwise(phrases(random, len(chunk), 8))
        ),
    )


def facts(random: Random, rows: int) -> Recipe:
    return Recipe(
        {key: random.integers(0, rows // 25, rows // 2) for key in ("a", "b")},
        lambda _, chunk: chunk.with_columns(value="row"),
    )


def lookup(key: str, random: Random, rows: int) -> Recipe:
    """Rows of 100 bytes, so 40 MB at full size. Every fact finds exactly one."""
    return Recipe(
        {key: random.permutation(rows // 25)},
        lambda _, chunk: chunk.with_columns(text=as_text(scrambled(chunk[key], 92))),
    )


def groups(random: Random, rows: int) -> Recipe:
    """Nine rows in ten have one key: 280 MB at full size."""
    count = rows * 3 // 10
    return Recipe(
        {"key": np.where(random.random(count) < 0.9, 0, random.integers(1, 1000, count))},
        lambda _, chunk: chunk.with_columns(
            key=pl.format("k{}", "key"), text=as_text(scrambled(chunk["row"], 100))
        ),
    )


def ticks(value: str, random: Random, rows: int) -> Recipe:
    """Microseconds of one day, in no order. All differ, as peers settle ties as they like."""
    step = 86_400_000_000 // rows
    symbols = np.where(random.random(rows) < 1 / 3, 0, random.integers(1, 1000, rows))
    return Recipe(
        {
            "symbol": symbols,
            "time": random.permutation(rows) * step + random.integers(0, step, rows),
        },
        lambda random, chunk: chunk.with_columns(
            reals(random, len(chunk)).alias(value)
            if value == "price"
            else pl.Series(value, random.integers(1, 1000, len(chunk))),
            symbol=pl.format("SYM{}", "symbol"),
        ),
    )


def requests(random: Random, rows: int) -> Recipe:
    return Recipe(
        {"address": random.integers(0, 1 << 32, rows)},
        lambda random, chunk: chunk.with_columns(
            bytes=pl.Series(random.integers(40, 100_000, len(chunk)))
        ),
    )


def networks(random: Random, rows: int) -> Recipe:
    """Ranges that do not overlap, in no order. They hold nine addresses in ten."""
    bounds = np.sort(random.choice(1 << 32, rows // 50 + 1, replace=False))
    order = random.permutation(len(bounds) - 1)
    low, size = bounds[:-1][order], np.diff(bounds)[order]
    return Recipe(
        {"low": low, "high": low + (size - 1) * 9 // 10},
        lambda random, chunk: chunk.with_columns(country=choices(random, WORDS, len(chunk))),
    )


def amounts(random: Random, rows: int) -> Recipe:
    return Recipe(
        {
            "entry": random.permutation(rows),
            "store": random.integers(0, 100, rows),
            "article": random.integers(0, rows // 100, rows),
        },
        lambda random, chunk: chunk.with_columns(
            store=pl.format("store{}", "store"),
            article=pl.format("A-{}", pl.col("article").cast(pl.String).str.zfill(8)),
            amount=pl.Series(random.integers(1, 10_000, len(chunk))),
            day=dates(random, len(chunk)),
        ),
    )


def star_keys(rows: int) -> dict[str, int]:
    """How many rows each of the star's lookup tables has."""
    return {"shopper": rows // 100, "good": rows // 1000, "shop": 100}


def purchases(random: Random, rows: int) -> Recipe:
    keys = star_keys(rows)
    return Recipe(
        {key: random.choice(key_pool(key, count, "left"), rows) for key, count in keys.items()},
        lambda random, chunk: chunk.with_columns(
            purchase="row", day=dates(random, len(chunk)), paid=reals(random, len(chunk))
        ),
    )


def star_lookup(table: Table, _: Random, rows: int) -> Recipe:
    key, *others = table.columns
    return Recipe(
        primary(key, star_keys(rows)[key]),
        lambda random, chunk: chunk.with_columns(
            phrases(random, len(chunk), 2).alias(name) for name in others
        ),
    )


RECIPES: dict[str, Callable[[Random, int], Recipe]] = {
    workloads.X.name: partial(db_benchmark, 3, "left"),
    workloads.SMALL.name: partial(db_benchmark, 1, "right"),
    workloads.MEDIUM.name: partial(db_benchmark, 2, "right"),
    workloads.BIG.name: partial(db_benchmark, 3, "right"),
    workloads.SPARSE_LEFT.name: partial(db_benchmark, 3, "left", shared=0.01),
    workloads.SPARSE_RIGHT.name: partial(db_benchmark, 3, "right", shared=0.01),
    workloads.TICKETS.name: tickets,
    workloads.ACCOUNTS.name: accounts,
    workloads.SALES.name: sales,
    workloads.PRODUCTS.name: products,
    workloads.VISITS.name: visits,
    workloads.PAGES.name: pages,
    workloads.EVENTS.name: events,
    workloads.MEMBERS.name: members,
    workloads.HOT_LEFT.name: partial(hot_key, "left"),
    workloads.HOT_RIGHT.name: partial(hot_key, "right"),
    workloads.FACTS.name: facts,
    workloads.LOOKUP_A.name: partial(lookup, "a"),
    workloads.LOOKUP_B.name: partial(lookup, "b"),
    workloads.GROUPS.name: groups,
    workloads.TRADES.name: partial(ticks, "shares"),
    workloads.QUOTES.name: partial(ticks, "price"),
    workloads.REQUESTS.name: requests,
    workloads.NETWORKS.name: networks,
    workloads.AMOUNTS.name: amounts,
    workloads.PURCHASES.name: purchases,
    **{
        table.name: partial(star_lookup, table)
        for table in (workloads.SHOPPERS, workloads.GOODS, workloads.SHOPS)
    },
    **{
        table.name: partial(shaped_keys, shape, side)
        for shape, join in workloads.KEY_SHAPES.items()
        for side, table in (("left", join.left), ("right", join.right))
    },
}


def write_table(table: Table, rows: int, directory: Path) -> None:
    random = seeded(table.name)
    recipe = RECIPES[table.name](random, rows)
    keys = pl.DataFrame(recipe.keys).with_row_index("row", offset=1)
    with table.path(directory).open("wb") as file:
        for index, chunk in enumerate(keys.iter_slices(CHUNK_ROWS)):
            recipe.fill(random, chunk).select(*table.columns).write_csv(
                file,
                include_header=index == 0,
                line_terminator="\r\n" if table.crlf else "\n",
                float_precision=6,
            )


def write_tpch_table(table: Table, rows: int, directory: Path) -> None:
    generator = Path(sysconfig.get_path("scripts")) / "tpchgen-cli"
    kind = "parquet" if table.parquet else "csv"
    options = [f"--scale-factor={rows / FULL_ROWS}", f"--tables={table.name}", "--quiet"]
    subprocess.run([generator, kind, *options, f"--output-dir={directory}"], check=True)


def warm(path: Path) -> None:
    """Reads a file into the page cache."""
    with path.open("rb") as file:
        while file.read(MIB):
            pass
        os.fsync(file.fileno())  # Or its write-back would compete with a timed run.


def prepare(tables: Iterable[Table], rows: int, root: Path) -> Path:
    """Generates the missing tables, reads all into the page cache, and returns their directory."""
    directory = root / str(rows)
    directory.mkdir(parents=True, exist_ok=True)
    for table in tables:
        path = table.path(directory)
        if not path.exists():
            print(f"generating {path}", file=sys.stderr)
            write = write_table if table.name in RECIPES else write_tpch_table
            # Renamed when whole, so that an interrupted run leaves nothing to be reused.
            with tempfile.TemporaryDirectory(dir=directory) as staging:
                write(table, rows, Path(staging))
                table.path(Path(staging)).rename(path)
        warm(path)
    return directory
