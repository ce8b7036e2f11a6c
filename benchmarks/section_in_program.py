"""Joins of structs in memory, beside loops over hash maps and Polars."""

import sys
from collections.abc import Sequence

import contest
import markdown
from contest import Entrant, Variant
from suite import REPOSITORY, Suite

MAPS = ("unordered_map", "unordered_flat_map")
SMALL_SIDE_GAIN = 1.5
TWO_BIG_GAIN = 5
FIND_LIMIT = 1.5
REQUEST_MICROSECONDS = 50
ROWS_LIMIT = 1.5


def compete(
    suite: Suite, work: str, names: Sequence[str], customers: int, runs: int = 1
) -> dict[str, Entrant]:
    """Each entrant prints a checksum of its rows before its seconds. The last run counts."""
    sizes = [str(suite.rows), str(customers), str(runs)]

    def entrant(name: str) -> Entrant:
        if name == "polars":
            script = [sys.executable, str(REPOSITORY / "benchmarks/in_program.py"), *sizes]
            engines = ("streaming", "in-memory")
            return Entrant(name, [[Variant([*script, each], each, True) for each in engines]])
        program = Variant([suite.program("in_program"), work, name, *sizes], times_itself=True)
        return Entrant(name, [[program]], refusal="this build has no")

    title = f"{work}, {customers:,} customers"
    entrants = {name: entrant(name) for name in names}
    contest.hold(suite, title, list(entrants.values()))
    sums = {sample.stdout.split()[0] for each in entrants.values() for sample in each.samples}
    if len(sums) > 1:
        suite.fail(title, f"the checksums differ: {sorted(sums)}")
    return entrants


def join_rows(suite: Suite, customers: int, gain: float) -> list[list[str]]:
    ours = ("collect", "transform")
    ran = compete(suite, "join", [*ours, *MAPS, "polars"], customers, runs=2)
    return [
        [
            f"{suite.rows:,} with {customers:,}, `{name}`",
            *(markdown.seconds(ran[each]) for each in (name, *MAPS, "polars")),
            f"{gain:g}x",
            markdown.at_least(markdown.ratio(ran["unordered_map"], ran[name]), gain),
            markdown.times(markdown.ratio(ran["polars"], ran[name])),
        ]
        for name in ours
    ]


def lookup_rows(suite: Suite) -> list[list[str]]:
    names = ("LookupTable", *MAPS)
    found, served = (compete(suite, work, names, suite.rows // 10) for work in ("find", "request"))

    def cell(entrant: Entrant, per_second: float, unit: str) -> str:
        if entrant.result is None:
            return markdown.without_result(entrant)
        return f"{entrant.result.seconds * per_second:.1f} {unit}"

    request = served["LookupTable"].result
    in_time = request is not None and request.seconds * 1e6 < REQUEST_MICROSECONDS
    slowdown = markdown.ratio(found["LookupTable"], found["unordered_flat_map"])
    return [
        [
            "One `find`",
            *(cell(found[name], 1e9 / suite.rows, "ns") for name in names),
            f"{FIND_LIMIT}x: {markdown.at_most(slowdown, FIND_LIMIT)}",
        ],
        [
            "A join of ten rows",
            *(cell(served[name], 1e6, "µs") for name in names),
            f"{REQUEST_MICROSECONDS} µs: {markdown.verdict(in_time)}",
        ],
    ]


def pulling_row(suite: Suite, customers: int) -> list[str]:
    ran = compete(suite, "join", ["callback", "rows"], customers)
    return [
        f"{suite.rows:,} with {customers:,}",
        *map(markdown.seconds, ran.values()),
        markdown.at_most(markdown.ratio(ran["rows"], ran["callback"]), ROWS_LIMIT),
    ]


def run(suite: Suite) -> str:
    few = suite.rows // 1000
    return (
        markdown.table(
            "Vector to vector",
            "Seconds. mrjoin and Polars have two threads, and the loops one. Two big sides should"
            " also be ahead of Polars. Each process joins twice, and the second run counts."
            " `transform` makes a struct of the columns that Polars writes.",
            [
                "Work",
                "mrjoin",
                *MAPS,
                "Polars",
                "Target",
                "Over the first loop",
                "Over Polars",
            ],
            [
                row
                for customers, gain in ((few, SMALL_SIDE_GAIN), (suite.rows, TWO_BIG_GAIN))
                for row in join_rows(suite, customers, gain)
            ],
        )
        + markdown.table(
            "LookupTable",
            f"With {suite.rows // 10:,} rows, and keys at random.",
            ["Work", "LookupTable", *MAPS, "Limit"],
            lookup_rows(suite),
        )
        + markdown.table(
            "Pulling rows",
            f"Seconds. `rows()` should take at most {ROWS_LIMIT} times as long as a callback.",
            ["Work", "callback", "rows()", "Ratio"],
            [pulling_row(suite, few), pulling_row(suite, suite.rows)],
        )
    )
