"""Ordered lookups, lookup files and merges, beside a sorted vector, LMDB, cdb and the peers."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import contest
import markdown
import measure
from contest import Entrant, Variant
from datasets import choices, phrases, seeded
from section_pipelines import PEERS, alike, hold, row, rows_of
from suite import REPOSITORY, Suite

SYMBOLS = [f"S{number}" for number in range(1000)]


def timed(
    suite: Suite, work: str, engines: tuple[str, ...], rows: int, folder: Path
) -> list[Entrant]:
    entrants = [
        Entrant(
            name,
            [
                [
                    Variant(
                        [suite.program("prepared"), work, name, str(rows), folder / name], "", True
                    )
                ]
            ],
        )
        for name in engines
    ]
    contest.hold(suite, work, entrants)
    return entrants


def duration(entrant: Entrant) -> str:
    if entrant.result is None:
        return markdown.without_result(entrant)
    seconds = entrant.result.seconds
    unit, scale = ("s", 1) if seconds > 0.1 else ("ms", 1e3) if seconds > 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}"


def versus(title: str, own: Entrant, peer: Entrant, gain: float) -> list[str]:
    gained = markdown.at_least(markdown.ratio(peer, own), gain)
    return [title, duration(own), f"{peer.name}: {duration(peer)}", f"{gain:.3g}x", gained]


def under(title: str, own: Entrant, microseconds: int) -> list[str]:
    is_met = own.result is not None and own.result.seconds * 1e6 < microseconds
    return [title, duration(own), "", f"{microseconds} µs", markdown.verdict(is_met)]


def compare_in_memory(suite: Suite, folder: Path) -> list[list[str]]:
    ticks, ranges = suite.rows * 4 // 10, suite.rows * 4 // 100
    rows = []
    for title, work, count in (
        ("find_as_of", "as-of", ticks),
        ("find_containing", "containing", ranges),
    ):
        own, vector = timed(suite, work, ("mrjoin", "upper_bound"), count, folder)
        rows.append(versus(f"{title}, in {count:,} rows", own, vector, 1 / 1.5))
    joins = timed(suite, "join", ("as_of", "intervals", "keep"), ticks, folder)
    return rows + [under(f"A join of ten rows, with {each.name}", each, 50) for each in joins]


def compare_stores(suite: Suite, folder: Path) -> list[list[str]]:
    write, load = timed(suite, "write", ("mrjoin", "lmdb"), suite.rows, folder)
    measure.run([suite.program("prepared"), "write", "cdb", str(suite.rows), folder / "cdb"])
    own, lmdb, cdb = timed(suite, "find", ("mrjoin", "lmdb", "cdb"), suite.rows, folder)
    many = 10 * suite.rows
    measure.run([suite.program("prepared"), "write", "mrjoin", str(many), folder / "mrjoin"])
    (opening,) = timed(suite, "open", ("mrjoin",), many, folder)
    return [
        versus(
            f"Writing a LookupFile in 64 MiB (peak: {markdown.mebibytes(write)})", write, load, 1
        ),
        versus("Its find", own, lmdb, 4),
        versus("Its find", own, cdb, 1),
        under(f"Opening one of {many:,} rows", opening, 1000),
    ]


def write_tables(rows: int, folder: Path) -> None:
    """Each has the ascending column n. Two snapshots have nine tenths of their keys in common."""
    random = seeded("prepared")
    for day in ("monday", "tuesday"):
        keys = np.flatnonzero(random.random(rows * 10 // 9) < 0.9)
        counts = random.integers(0, 100_000, len(keys))
        table = pl.DataFrame(
            {"n": keys, f"{day}_name": phrases(random, len(keys), 2), f"{day}_count": counts}
        )
        table.write_csv(folder / day)
    for name in ("trade", "quote"):
        times = np.cumsum(random.integers(1, 200, rows)) + 10**12
        symbols = choices(random, SYMBOLS, rows)
        pl.DataFrame(
            {"symbol": symbols, "n": times, name: random.integers(1, 100_000, rows)}
        ).write_csv(folder / name)
    pl.DataFrame({"n": random.integers(0, rows, 1000)}).write_csv(folder / "keys")


def command(suite: Suite, name: str, options: str, *inputs: Path) -> Entrant:
    return Entrant(
        name,
        [[Variant([suite.build / "mrjoin", "-q", *options.split(), *inputs, "-o", suite.output])]],
    )


def compare_command(suite: Suite, folder: Path) -> list[str]:
    measure.run(
        [suite.build / "mrjoin", "--on=n", "--make-lookup", folder / "lookup", folder / "monday"]
    )
    stored = command(suite, "stored", "--on=n", folder / "keys", folder / "lookup")
    text = command(suite, "from CSV", "--on=n", folder / "keys", folder / "monday")
    hold(suite, "keys", [stored, text], alike(rows_of(suite.output)))
    return versus("The command, with 1,000 keys", stored, text, 30)


def compare_merge(
    suite: Suite, title: str, work: str, options: str, inputs: list[Path]
) -> list[str]:
    own = command(suite, "mrjoin", f"--strategy=merge --memory=32M {options}", *inputs)
    script = REPOSITORY / "benchmarks/merge_peers.py"
    peers = [
        Entrant(
            name,
            [[Variant([sys.executable, script, name, work, *inputs, suite.output], "", True)]],
            is_peer=True,
        )
        for name in PEERS
    ]
    hold(suite, work, [own, *peers], alike(rows_of(suite.output)))
    return row(title, own, peers, 4)


def run(suite: Suite) -> str:
    suite.data_root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=suite.data_root) as name:
        lookups = compare_in_memory(suite, Path(name)) + compare_stores(suite, Path(name))
    with tempfile.TemporaryDirectory(dir=suite.data_root) as name:
        folder = Path(name)
        write_tables(suite.rows, folder)
        lookups.append(compare_command(suite, folder))
        days, ticks = [folder / "monday", folder / "tuesday"], [folder / "trade", folder / "quote"]
        merges = [
            compare_merge(suite, "A full join", "full", "--on=n --numeric --how=full", days),
            compare_merge(suite, "As-of", "as-of", "--on=symbol --asof=n --how=left", ticks),
        ]
    return markdown.table(
        "Lookups",
        "The time of one operation.",
        ["Work", "mrjoin", "Peer", "Target", "Speed-up"],
        lookups,
    ) + markdown.table(
        "Merges",
        "Seconds, from sorted CSV files to a CSV file. mrjoin has 32 MiB.",
        ["Work", "mrjoin", "Polars", "DuckDB", "Peak MiB", "Target", "Speed-up"],
        merges,
    )
