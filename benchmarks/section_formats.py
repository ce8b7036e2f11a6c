"""gzip, Parquet and JSON Lines, beside DuckDB and Polars."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pyarrow.csv  # type: ignore[import-untyped]
import pyarrow.parquet  # type: ignore[import-untyped]

import contest
import markdown
from contest import Entrant, Variant
from measure import RunError
from suite import REPOSITORY, Suite
from workloads import BIG, MEDIUM, X

NO_LIBRARY = "this build has no|built without"
MOST_SIZE = 1.05
PEERS = ("duckdb", "polars")


def converted(csv: Path, suffix: str) -> Path:
    """The table in another format, as its usual writer leaves it. It is made once."""
    path = csv.with_suffix(suffix)
    if path.exists():
        return path
    draft = path.with_name("draft")
    if suffix == ".csv.gz":
        with draft.open("wb") as file:
            subprocess.run(["gzip", "-c", csv], stdout=file, check=True)
    elif suffix == ".jsonl":
        duckdb.execute(f"copy (from '{csv}') to '{draft}' (format json)")
    else:
        table = pyarrow.csv.read_csv(csv)
        table = table.sort_by("id3") if suffix.startswith(".sorted") else table
        pyarrow.parquet.write_table(table, draft, compression=suffix.split(".")[-2])
    return draft.rename(path)


def peers(key: str, left: Path, *more: str | Path) -> list[Entrant]:
    script = [sys.executable, str(REPOSITORY / "benchmarks/format_peers.py")]
    variants = ("", "-text") if ".csv" in left.name else ("",)
    return [
        Entrant(
            name,
            [[Variant([*script, name + each, key, left, *more], each, True) for each in variants]],
            is_peer=True,
        )
        for name in PEERS
    ]


def compare_joins(suite: Suite, key: str, left: Path, right: Path, how: str) -> list[Entrant]:
    """The command and the peers, each of whose outputs must have the same rows."""
    is_parquet = left.suffix == ".parquet"
    options = ["-q", "--on", key, "--how", how, "--output-format"]
    options += ["parquet" if is_parquet else "text"] + ["--compress=zstd"] * (".zstd." in left.name)
    command = Variant([suite.build / "mrjoin", *options, "-o", suite.output, left, right])
    entrants = [
        Entrant("mrjoin", [[command]], refusal=NO_LIBRARY),
        *peers(key, left, right, how, suite.output),
    ]
    digests = set()

    def check() -> None:
        scan = f"read_{'parquet' if is_parquet else 'csv'}('{suite.output}')"
        digests.add(duckdb.execute(f"select count(*), sum(hash(t)) from {scan} as t").fetchall()[0])
        if len(digests) > 1:
            raise RunError("its rows differ from those of the engine before it")

    for entrant in entrants:
        entrant.check = check
    contest.hold(suite, f"{left.name}, {how} join with {right.name}", entrants)
    return entrants


def compare_sums(suite: Suite, work: str, left: Path, right: Path) -> list[Entrant]:
    program = Variant([suite.program("formats"), work, left, right], times_itself=True)
    entrants = [Entrant("mrjoin", [[program]], refusal=NO_LIBRARY), *peers("id2", left, right)]
    contest.hold(suite, work, entrants)
    sums = {sample.stdout.split()[0] for each in entrants for sample in each.samples}
    if len(sums) > 1:
        suite.fail(work, f"the sums differ: {sorted(sums)}")
    return entrants


def row(title: str, entrants: list[Entrant], gain: float, shows_size: bool = False) -> list[str]:
    ours, _, polars = entrants
    ratios = [ratio for each in entrants[1:] if (ratio := markdown.ratio(each, ours))]
    size = ours.output_bytes / polars.output_bytes if shows_size and polars.output_bytes else None
    return [
        title,
        *map(markdown.seconds, entrants),
        f"{gain:g}x",
        markdown.at_least(min(ratios, default=None), gain),
        f"{size:.2f}x, {markdown.verdict(size <= MOST_SIZE)}" if size else "",
    ]


def close_keys(table: Path) -> Path:
    """Ten neighbouring keys from the middle of a table that is sorted by id3."""
    keys = pyarrow.parquet.read_table(table, columns=["id3"])
    path = table.with_name(f"keys-of-{table.name}")
    pyarrow.parquet.write_table(keys.slice(len(keys) // 2, 10), path)
    return path


def parquet_rows(suite: Suite, codec: str, tables: list[Path]) -> list[list[str]]:
    x, medium, big = (converted(table, f".{codec}.parquet") for table in tables)
    rows = [
        row(f"{codec}: {title}", compare_joins(suite, key, x, right, how), gain, True)
        for title, key, right, how, gain in (
            ("a left join with a small table", "id2", medium, "left", 3),
            ("an inner join, which drops a tenth", "id2", medium, "inner", 1.5),
            ("two big sides", "id3", big, "inner", 1.5),
        )
    ]
    rows.append(row(f"{codec}: three columns, typed", compare_sums(suite, "parquet", x, medium), 2))
    ordered = converted(tables[0], f".sorted.{codec}.parquet")
    ran = compare_joins(suite, "id3", ordered, close_keys(ordered), "inner")
    return [*rows, row(f"{codec}: ten close keys in a sorted file", ran, 1)]


def run(suite: Suite) -> str:
    data = suite.data((X, MEDIUM, BIG))
    x, medium, big = (data / f"{name}.csv" for name in ("x", "medium", "big"))
    ran = compare_joins(suite, "id2", converted(x, ".csv.gz"), medium, "inner")
    rows = [row("gzip CSV with a small table", ran, 2)]
    ran = compare_sums(suite, "json", converted(x, ".jsonl"), converted(medium, ".jsonl"))
    rows.append(row("Three columns of JSON Lines, typed", ran, 1))
    for codec in ("snappy", "zstd"):
        rows += parquet_rows(suite, codec, [x, medium, big])
    return markdown.table(
        "Formats",
        "Seconds, and the speed-up over the faster peer. A row that names a codec is of Parquet.",
        ["Work", "mrjoin", "DuckDB", "Polars", "Target", "Speed-up", "Size against Polars'"],
        rows,
    )
