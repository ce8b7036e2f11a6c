"""Whole pipelines over structs, beside DuckDB and Polars."""

import sys
from collections.abc import Callable
from pathlib import Path

import duckdb

import contest
import markdown
import pipeline_data
from contest import Entrant, Variant
from measure import RunError
from suite import REPOSITORY, Suite
from workloads import ALLOWANCE, MIB, SMALL_BUDGET

PEERS = ("polars", "duckdb")
PLAIN_GAIN = 3
NIGHTLY_GAIN = 2
TUNED_LIMIT = 1.25


def text_of(path: Path) -> str:
    return f"read_csv('{path}', header = true, all_varchar = true, delim = ',', quote = '\"')"


def rows_of(path: Path) -> str:
    """A query for the digest of a file's rows, in any order."""
    return f"SELECT count(*), sum(hash(t)) FROM {text_of(path)} AS t"


def alike(*queries: str) -> Callable[[], None]:
    """A check that each engine's files give the results that those of the first one did."""
    results = set()

    def check() -> None:
        results.add(tuple(tuple(duckdb.execute(query).fetchall()) for query in queries))
        if len(results) > 1:
            raise RunError("its rows differ from those of the engine before it")

    return check


def ours(suite: Suite, name: str, *command: str | Path) -> Entrant:
    return Entrant(name, [[Variant(["env", "-C", suite.scratch, *command])]])


def peer(suite: Suite, name: str, work: str, data: Path, limits: tuple[int, ...] = ()) -> Entrant:
    """With `limits`, it gets the first of those budgets, in MiB, that it can work in."""
    script: list[str | Path] = [
        "env",
        "-C",
        suite.scratch,
        sys.executable,
        REPOSITORY / "benchmarks/pipeline_peers.py",
    ]
    tiers = [
        [
            Variant([*script, name, work, form, data, *limit], " ".join([form, *limit]), True)
            for form in ("typed", "text")
        ]
        for limit in [[str(each)] for each in limits] or [[]]
    ]
    return Entrant(name, tiers, is_peer=True)


def hold(suite: Suite, title: str, entrants: list[Entrant], check: Callable[[], None]) -> None:
    for entrant in entrants:
        entrant.check = check
    contest.hold(suite, title, entrants)


def row(title: str, own: Entrant, peers: list[Entrant], gain: float) -> list[str]:
    ratios = [ratio for each in peers if (ratio := markdown.ratio(each, own))]
    return [
        title,
        *map(markdown.seconds, (own, *peers)),
        markdown.mebibytes(own),
        f"{gain:g}x",
        markdown.at_least(min(ratios, default=None), gain),
    ]


def compare_plain(suite: Suite, data: Path) -> tuple[list[str], str]:
    files = (data / "clean_orders.csv", data / "customers.csv", suite.output)
    plain = ours(suite, "structs", suite.build / "examples/paid_sales", *files)
    tuned = ours(suite, "mappers", suite.program("pipelines"), "tuned", *files)
    peers = [peer(suite, name, "plain", data) for name in PEERS]
    hold(suite, "plain", [plain, tuned, *peers], alike(rows_of(suite.output)))
    return (
        row("Read, filter, join and transform", plain, peers, PLAIN_GAIN),
        f"With tuned mapper classes the first takes {markdown.seconds(tuned)}, and structs should"
        f" take at most {TUNED_LIMIT} times as long:"
        f" {markdown.at_most(markdown.ratio(plain, tuned), TUNED_LIMIT)}.",
    )


def compare_nightly(suite: Suite, data: Path) -> list[str]:
    job = ours(suite, "mrjoin", suite.build / "examples/nightly", f"{data}/")
    peers = [peer(suite, name, "nightly", data) for name in PEERS]
    totals = f"{text_of(suite.scratch / 'totals.csv')} AS t(region, euros, customers, middle)"
    check = alike(
        rows_of(suite.scratch / "sales.csv"),
        rows_of(suite.scratch / "unmatched.csv"),
        f"SELECT count(*) FROM {text_of(suite.scratch / 'rejects.csv')}",
        f"SELECT region, euros, customers, round(middle::DOUBLE, 6) FROM {totals}",
    )
    hold(suite, "nightly", [job, *peers], check)
    return row("The nightly job", job, peers, NIGHTLY_GAIN)


def compare_sorts(suite: Suite, data: Path) -> list[list[str]]:
    """Polars has no limit of memory, so it runs once for both rows."""
    small = SMALL_BUDGET // MIB
    free, bound = (
        ours(
            suite,
            f"mrjoin {budget}",
            *(suite.program("pipelines"), "sort", data / "clean_orders.csv", str(budget)),
            suite.output,
        )
        for budget in (0, small)
    )
    polars, duck = (peer(suite, name, "sort", data) for name in PEERS)
    bound_duck = peer(suite, "duckdb", "sort", data, (small, 2 * small, 4 * small))
    bound_duck.is_peer = False  # Or it would be run only once, as a hopeless one.
    amounts = f"(SELECT amount, row_number() OVER () AS place FROM {text_of(suite.output)})"
    check = alike(rows_of(suite.output), f"SELECT sum(hash(amount, place)) FROM {amounts}")
    hold(suite, "sort", [free, bound, polars, duck, bound_duck], check)
    if bound.result and bound.result.peak_bytes > SMALL_BUDGET + ALLOWANCE:
        suite.fail("sort", f"it took {markdown.mebibytes(bound)} MiB under a budget of {small}")
    return [
        row("order_by", free, [polars, duck], 1),
        row(f"order_by in {small} MiB", bound, [polars, bound_duck], 1),
    ]


def run(suite: Suite) -> str:
    data = pipeline_data.prepare(suite.rows, suite.data_root)
    plain, remark = compare_plain(suite, data)
    return markdown.table(
        "Pipelines",
        f"Seconds, from CSV files to CSV files. {remark}",
        ["Work", "mrjoin", "Polars", "DuckDB", "Peak MiB", "Target", "Speed-up"],
        [plain, compare_nightly(suite, data), *compare_sorts(suite, data)],
    )
