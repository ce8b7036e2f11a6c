"""How time and memory grow with the shape of the input. Too high a peak is a failure."""

import os
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import contest
import growth_shapes as shapes
import markdown
from contest import Entrant, Variant
from growth_shapes import WORKERS, Bench, Case
from suite import Suite
from workloads import ALLOWANCE, MIB

BUDGET = 16 * MIB

# The fixed costs that the guarantee allows beyond the budget and ALLOWANCE.
BYTES_PER_PART = 200  # And the length of its name.
BYTES_PER_COLUMN = 250
LARGE_ROW_COPIES_PER_WORKER = 8

GROWTH = 10
MOST_TIME_GROWTH = 15
MOST_FOR_REJECTED_ROWS = 3
MOST_FOR_DIAGNOSE = 5
MOST_FOR_TOTAL_ORDER = 3

MakeCase = Callable[[Bench, int], Case]


@dataclass(frozen=True)
class Shape:
    title: str
    smaller_size: int  # At the default --rows.
    make: MakeCase
    per_output_byte: bool = False  # For an output that must grow faster than the size.


@dataclass(frozen=True)
class Comparison:
    title: str
    size: int  # At the default --rows.
    target: int
    make: MakeCase
    make_baseline: MakeCase


SHAPES = (
    Shape("Tiny parts", 10_000, partial(shapes.parts, columns=2)),
    Shape("Parts of 200 columns", 500, partial(shapes.parts, columns=200)),
    Shape("Further parts of 10,000 columns", 30, partial(shapes.wide_parts, shuffled=False)),
    Shape("The same, each in its own order", 30, partial(shapes.wide_parts, shuffled=True)),
    Shape("Columns, in three rows", 10_000, shapes.wide_rows),
    Shape("Names that a second part has in capitals", 2_000, shapes.names_in_another_case),
    Shape(
        "Right columns of one name, per output byte",
        400,
        shapes.columns_of_one_name,
        per_output_byte=True,
    ),
    Shape("Bytes in each of 20 rows", 700_000, partial(shapes.large_rows, options=[])),
    Shape(
        "Bytes in each of 20 rows, reduce-side",
        700_000,
        partial(shapes.large_rows, options=["--strategy", "reduce-side"]),
    ),
    Shape(
        "Bytes in each of 20 rows, `--order key`",
        700_000,
        partial(shapes.large_rows, options=["--order", "key"]),
    ),
    Shape("Bytes in the one key of a left-semi join", 200, shapes.long_key),
    Shape("Rows of a key, in a semi join with a predicate", 2_000, shapes.semi_with_predicate),
    Shape("Reducers, with 40 records each", 10_000, partial(shapes.reducers, job="reducers")),
    Shape("The same with `total_order()`", 10_000, partial(shapes.reducers, job="ranges")),
)

COMPARISONS = (
    Comparison(
        "Rows of the wrong width, against good ones",
        3_000_000,
        MOST_FOR_REJECTED_ROWS,
        partial(shapes.rows_to_skip, row="1,v,extra", bad=True, options=[]),
        partial(shapes.rows_to_skip, row="1,v extra", bad=False, options=[]),
    ),
    Comparison(
        "Rows that `--numeric` rejects, against good ones",
        3_000_000,
        MOST_FOR_REJECTED_ROWS,
        partial(shapes.rows_to_skip, row="x,value", bad=True, options=["--numeric"]),
        partial(shapes.rows_to_skip, row="1,value", bad=False, options=["--numeric"]),
    ),
    Comparison(
        "Rows that a typed mapper skips, against good ones",
        3_000_000,
        MOST_FOR_REJECTED_ROWS,
        partial(shapes.rows_for_a_mapper, bad=True),
        partial(shapes.rows_for_a_mapper, bad=False),
    ),
    Comparison(
        "`--diagnose` on integer keys that nearly all match, against none",
        3_000_000,
        MOST_FOR_DIAGNOSE,
        partial(shapes.integer_keys, options=["--diagnose"]),
        partial(shapes.integer_keys, options=[]),
    ),
    Comparison(
        "`--diagnose` on text keys, half in another case or padded, against none",
        3_000_000,
        MOST_FOR_DIAGNOSE,
        partial(shapes.untidy_keys, options=["--diagnose"]),
        partial(shapes.untidy_keys, options=[]),
    ),
    # A high cost for each range would grow only linearly, and so pass as a shape.
    Comparison(
        "Reducers with `total_order()`, against hashed ones",
        100_000,
        MOST_FOR_TOTAL_ORDER,
        partial(shapes.reducers, job="ranges"),
        partial(shapes.reducers, job="reducers"),
    ),
)


def guaranteed_bytes(case: Case) -> int:
    return (
        BUDGET
        + ALLOWANCE
        + sum(BYTES_PER_PART + len(name) for name in case.part_names)
        + BYTES_PER_COLUMN * case.columns
        + LARGE_ROW_COPIES_PER_WORKER * WORKERS * case.large_row_bytes
    )


def run_cases(
    suite: Suite, title: str, budget: int, makers: Mapping[str, Callable[[Bench], Case]]
) -> list[tuple[Case, Entrant]]:
    # Not in the scratch directory, which is emptied before each run.
    with tempfile.TemporaryDirectory(prefix="growth-", dir=suite.data_root) as inputs:
        runs = []
        for name, make in makers.items():
            case = make(Bench(suite, Path(tempfile.mkdtemp(dir=inputs)), budget))
            runs.append((case, Entrant(name, [[Variant(case.arguments)]], case.check)))
        os.sync()  # Or the inputs' write-back would compete with a timed run.
        contest.hold(suite, title, [entrant for _, entrant in runs])
    return runs


def at_size(make: MakeCase, size: int) -> Callable[[Bench], Case]:
    return lambda bench: make(bench, size)


def peak_cell(suite: Suite, title: str, case: Case, entrant: Entrant) -> str:
    if entrant.result is None:
        return markdown.without_result(entrant)
    limit = guaranteed_bytes(case)
    cell = f"{markdown.mebibytes(entrant)} of {limit / MIB:.1f}"
    met = entrant.result.peak_bytes <= limit
    if not met:
        suite.fail(f"{title}: {entrant.name}", f"held {cell} MiB")
    return f"{cell}, {markdown.verdict(met)}"


def shape_row(suite: Suite, shape: Shape) -> list[str]:
    size = shapes.scaled(suite, shape.smaller_size)
    makers = {f"{each:,}": at_size(shape.make, each) for each in (size, GROWTH * size)}
    runs = run_cases(suite, shape.title, BUDGET, makers)
    (_, smaller), (_, larger) = runs
    growth = markdown.ratio(larger, smaller)
    if growth and shape.per_output_byte:
        growth *= GROWTH * smaller.output_bytes / larger.output_bytes
    return [
        shape.title,
        " / ".join(makers),
        f"{markdown.seconds(smaller)} / {markdown.seconds(larger)}",
        markdown.at_most(growth, MOST_TIME_GROWTH),
        *(peak_cell(suite, shape.title, case, entrant) for case, entrant in runs),
    ]


def shapes_table(suite: Suite) -> str:
    [(_, start_up)] = run_cases(suite, "Start-up", BUDGET, {"one row": shapes.one_row})
    return markdown.table(
        "Growth",
        f"Each shape at one and at {GROWTH} times the size, in a budget of {BUDGET // MIB} MiB."
        f" The time may grow {MOST_TIME_GROWTH} times; one that is per output byte is scaled to"
        f" {GROWTH} times the output. A join of one row takes {markdown.seconds(start_up)} s."
        " Peaks are resident MiB, beside what is guaranteed.",
        ["What grows", "Sizes", "Seconds", "Time grows", "Smaller peak", "Larger peak"],
        [shape_row(suite, shape) for shape in SHAPES],
    )


def comparison_row(suite: Suite, comparison: Comparison) -> list[str]:
    size = shapes.scaled(suite, comparison.size)
    makers = {
        "with": at_size(comparison.make, size),
        "baseline": at_size(comparison.make_baseline, size),
    }
    (_, costly), (_, baseline) = run_cases(suite, comparison.title, 0, makers)
    return [
        comparison.title,
        f"{size:,}",
        f"{markdown.seconds(costly)} / {markdown.seconds(baseline)}",
        f"{comparison.target}x",
        markdown.at_most(markdown.ratio(costly, baseline), comparison.target),
    ]


def comparisons_table(suite: Suite) -> str:
    return markdown.table(
        "What an option costs",
        "In the default budget. Bad rows are skipped.",
        ["Work", "Size", "Seconds", "At most", "Ratio"],
        [comparison_row(suite, comparison) for comparison in COMPARISONS],
    )


def run(suite: Suite) -> str:
    return shapes_table(suite) + comparisons_table(suite)
