"""Work that tempts a join to outgrow its budget. Here a missed target is a failure."""

import json
import os
from collections import Counter
from functools import partial
from pathlib import Path

import contest
import datasets
import engines
import markdown
import workloads
from contest import Entrant, Variant
from measure import RunError
from suite import Suite
from workloads import ALLOWANCE, MIB, SMALL_BUDGET, Join

# Small, so that at full size either side of the hot key exceeds the budget and the allowance too.
HOT_KEY_BUDGET = 16 * MIB


def peak_within(suite: Suite, title: str, entrant: Entrant, budget: int) -> str:
    """Runs the entrant once, and gives its cell in the table."""
    contest.hold(suite, title, [entrant], repeat=1)
    cell = markdown.mebibytes(entrant)
    if entrant.result is None:
        return cell
    met = entrant.result.peak_bytes <= budget + ALLOWANCE
    if not met:
        suite.fail(f"{title}: {entrant.name}", f"held {cell} MiB in a budget of {budget // MIB}")
    return f"{cell}, {markdown.verdict(met)}"


def check_count(what: str, found: int, expected: int) -> None:
    if found != expected:
        raise RunError(f"{found} {what}, expected {expected}")


def hot_key_table(suite: Suite) -> str:
    hot, matched, unmatched = datasets.hot_key_rows(suite.rows)
    pairs = hot * hot + matched
    rows_by_kind = {
        "inner": pairs,
        "left": pairs + unmatched,
        "right": pairs + unmatched,
        "full": pairs + 2 * unmatched,
        "left-semi": hot + matched,
        "left-anti": unmatched,
    }
    tables = (workloads.HOT_LEFT, workloads.HOT_RIGHT)
    data = suite.data(tables)

    def check(kind: str) -> None:
        # The rows are too many to keep, so only their count is checked.
        check_count("rows", json.loads(suite.report.read_text())["rows_out"], rows_by_kind[kind])

    def cell(kind: str, strategy: str) -> str:
        join = Join(*tables, "key", kind, name=f"hot key, {kind}", title="", budget=HOT_KEY_BUDGET)
        entrant = engines.command(
            suite,
            join,
            data,
            "--report",
            suite.report,
            name=strategy,
            strategy=strategy,
            output=Path(os.devnull),
        )
        entrant.check = partial(check, kind)
        return peak_within(suite, join.name, entrant, HOT_KEY_BUDGET)

    def example_cell() -> str:
        inputs = [table.path(data) for table in tables]
        program = suite.program("memory_jobs")
        variant = Variant([program, "merge", *inputs, suite.output, str(HOT_KEY_BUDGET)])
        entrant = Entrant(
            "SortMergeJoin",
            [[variant]],
            lambda: check_count("rows", count_lines(suite.output), rows_by_kind["left-semi"]),
        )
        return peak_within(suite, "hot key, left-semi", entrant, HOT_KEY_BUDGET)

    return markdown.table(
        "One hot key",
        f"Peak resident MiB. One key holds {hot * datasets.HOT_ROW_BYTES // MIB} MiB on each side."
        f" The budget is {HOT_KEY_BUDGET // MIB} MiB, so the limit is"
        f" {(HOT_KEY_BUDGET + ALLOWANCE) // MIB} MiB. A left-semi join by the example"
        f" `SortMergeJoin`: {example_cell()}.",
        ["Kind", *engines.STRATEGIES],
        [[kind, *(cell(kind, name) for name in engines.STRATEGIES)] for kind in rows_by_kind],
    )


def count_lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(block.count(b"\n") for block in iter(partial(file.read, MIB), b""))


def check_chain(facts: Path, output: Path) -> None:
    check_count("lines", count_lines(output), count_lines(facts) - 1)


def check_groups(groups: Path, output: Path) -> None:
    with groups.open() as file:
        next(file)
        counts = Counter(line.partition(",")[0] for line in file)
    if sorted(output.read_text().splitlines()) != sorted(f"{k}\t{n}" for k, n in counts.items()):
        raise RunError("wrong counts")


def jobs_table(suite: Suite) -> str:
    jobs = (
        (
            "chain",
            "Facts joined to two lookup tables in turn",
            (workloads.FACTS, workloads.LOOKUP_A, workloads.LOOKUP_B),
            check_chain,
        ),
        ("group", "A reducer with 90% of the rows in one key", (workloads.GROUPS,), check_groups),
    )
    rows = []
    for job, title, tables, check in jobs:
        data = suite.data(tables)
        inputs = [table.path(data) for table in tables]
        variant = Variant(
            [suite.program("memory_jobs"), job, *inputs, suite.output, str(SMALL_BUDGET)]
        )
        entrant = Entrant(job, [[variant]], partial(check, inputs[0], suite.output))
        peak = peak_within(suite, "memory_jobs", entrant, SMALL_BUDGET)
        sizes = ", ".join(f"{path.stat().st_size / 1e6:.1f}" for path in inputs)
        rows.append([title, sizes, markdown.seconds(entrant), peak])
    return markdown.table(
        "Jobs under one budget",
        f"The budget is {SMALL_BUDGET // MIB} MiB, so the limit is"
        f" {(SMALL_BUDGET + ALLOWANCE) // MIB} MiB.",
        ["Work", "Inputs, MB", "Seconds", "Peak MiB"],
        rows,
    )


def run(suite: Suite) -> str:
    return hot_key_table(suite) + jobs_table(suite)
