"""Inputs that are extreme in one way each, with the command that runs on them."""

import json
import os
import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from measure import Arguments
from section_memory import check_count, count_lines
from suite import Suite
from workloads import FULL_ROWS

WORKERS = 4  # The most that a small budget allows.


@dataclass(frozen=True)
class Case:
    """One run, and those of its sizes for which the memory guarantee allows more."""

    arguments: Arguments
    check: Callable[[], None]
    part_names: Sequence[str] = ()
    columns: int = 0  # Of both sides.
    large_row_bytes: int = 0


@dataclass(frozen=True)
class Bench:
    """Where one case keeps its inputs, and how it runs."""

    suite: Suite
    folder: Path
    budget: int = 0  # 0 for the default budget and threads.
    part_names: list[str] = field(default_factory=list)

    def write(self, name: str, header: str, rows: Iterable[str]) -> Path:
        path = self.folder / name
        with path.open("w") as file:
            file.write(header + "\n")
            file.writelines(row + "\n" for row in rows)
        return path

    def write_parts(self, headers: Iterable[str], row: str) -> Path:
        (self.folder / "parts").mkdir()
        for number, header in enumerate(headers):
            self.part_names.append(f"part-{number:06}")
            self.write(f"parts/{self.part_names[-1]}", header, [row])
        return self.folder / "parts"

    def lookup(self, keys: int = 1) -> Path:
        return self.write("lookup.csv", "k,w", (f"{key},w" for key in range(1, keys + 1)))

    def command(
        self,
        *arguments: str | Path,
        rows: int,
        columns: int = 4,
        bad_rows: int = 0,
        large_row_bytes: int = 0,
        keep_output: bool = True,
    ) -> Case:
        suite = self.suite

        def check() -> None:
            report = json.loads(suite.report.read_text())
            check_count("rows", report["rows_out"], rows)
            check_count("bad rows", report["left"]["bad_rows"], bad_rows)
            if keep_output:
                check_count("lines", count_lines(suite.output), rows + 1)

        line: list[str | Path] = [suite.build / "mrjoin", "--quiet", "--on", "k"]
        line += ["--report", suite.report, "-o", suite.output if keep_output else os.devnull]
        if self.budget:
            line += ["--memory", str(self.budget), "--threads", str(WORKERS)]
        return Case([*line, *arguments], check, self.part_names, columns, large_row_bytes)

    def job(self, *arguments: str | Path, rows: int) -> Case:
        suite = self.suite
        return Case(
            [suite.program("memory_jobs"), *arguments, suite.output, str(self.budget)],
            lambda: check_count("lines", count_lines(suite.output), rows),
        )


def scaled(suite: Suite, full_size: int) -> int:
    """Never more than the full size, since ten times that may be the most that mrjoin takes."""
    return max(2, full_size * min(suite.rows, FULL_ROWS) // FULL_ROWS)


def column_names(count: int) -> list[str]:
    return ["k", *(f"c{number}" for number in range(1, count))]


def ones(count: int) -> str:
    return ",".join("1" * count)


def one_row(bench: Bench) -> Case:
    return bench.command(bench.write("left.csv", "k,v", ["1,v"]), bench.lookup(), rows=1)


def parts(bench: Bench, count: int, *, columns: int, shuffled: bool = False) -> Case:
    names = column_names(columns)
    order = random.Random(count)
    headers = (",".join(order.sample(names, columns) if shuffled else names) for _ in range(count))
    left = bench.write_parts(headers, ones(columns))
    return bench.command(left, bench.lookup(), rows=count, columns=columns + 2)


def wide_parts(bench: Bench, after_first: int, *, shuffled: bool) -> Case:
    return parts(bench, 1 + after_first, columns=10_000, shuffled=shuffled)


def wide_rows(bench: Bench, columns: int) -> Case:
    rows = 3
    left = bench.write("left.csv", ",".join(column_names(columns)), [ones(columns)] * rows)
    return bench.command(left, bench.lookup(), rows=rows, columns=columns + 2)


def names_in_another_case(bench: Bench, columns: int) -> Case:
    header = ",".join(column_names(columns))
    left = bench.write_parts([header, header.upper()], ones(columns))
    return bench.command(left, bench.lookup(), rows=2, columns=columns + 2)


def columns_of_one_name(bench: Bench, count: int) -> Case:
    """A suffix of one byte keeps the output's header within the limit of a row."""
    right = bench.write("right.csv", "k" + ",v" * count, [ones(1 + count)])
    header_bytes = count * (count + 3) // 2
    return bench.command(
        *("--suffix", "_", bench.lookup(), right),
        rows=1,
        columns=count + 3,
        large_row_bytes=header_bytes,
    )


def large_rows(bench: Bench, row_bytes: int, *, options: Sequence[str]) -> Case:
    rows = 20
    left = bench.write("left.csv", "k,v", (f"{k},{'v' * row_bytes}" for k in range(rows, 0, -1)))
    return bench.command(*options, left, bench.lookup(rows), rows=rows, large_row_bytes=row_bytes)


def long_key(bench: Bench, key_bytes: int) -> Case:
    rows = scaled(bench.suite, 100_000)
    both = bench.write("both.csv", "k,v", ["k" * key_bytes + ",v"] * rows)
    options = ("--how", "left-semi", "--strategy", "reduce-side")
    return bench.command(*options, both, both, rows=rows, keep_output=False)


def semi_with_predicate(bench: Bench, rows_per_key: int) -> Case:
    keys = 20  # One key alone would be over before it could be timed.
    rows = keys * rows_per_key
    both = bench.write("both.csv", "k,v", (f"{row % keys},{row}" for row in range(rows)))
    return bench.job("semi", both, both, rows=rows)


def scattered(count: int) -> Iterable[int]:
    """Each number below `count` once, in an order that helps neither a sort nor a cache."""
    large_prime = 2_654_435_761
    return (number * large_prime % count for number in range(count))


def reducers(bench: Bench, count: int, *, job: str) -> Case:
    """The records grow too, or a cost of reducers times records would pass for linear."""
    records = 40 * count
    source = bench.write("records.csv", "k,v", (f"{key},v" for key in scattered(records)))
    return bench.job(job, source, str(count), rows=records)


def rows_to_skip(bench: Bench, count: int, *, row: str, bad: bool, options: Sequence[str]) -> Case:
    left = bench.write("left.csv", "k,v", ["1,v", *[row] * count])
    bad_rows = count if bad else 0
    arguments: Arguments = ["--bad-rows", "skip", *options, left, bench.lookup()]
    return bench.command(*arguments, rows=1 + count - bad_rows, bad_rows=bad_rows)


def rows_for_a_mapper(bench: Bench, count: int, *, bad: bool) -> Case:
    source = bench.write("rows.csv", "k,v", ["1,v", *["x,value" if bad else "1,value"] * count])
    return bench.job("numbers", source, rows=1 if bad else 1 + count)


def integer_keys(bench: Bench, count: int, *, options: Sequence[str]) -> Case:
    unmatched = count // 100
    left = bench.write("left.csv", "k,v", (f"{key},v" for key in range(count)))
    right = bench.write("right.csv", "k,w", (f"{key + unmatched},w" for key in scattered(count)))
    return bench.command(*options, left, right, rows=count - unmatched)


def untidy_keys(bench: Bench, count: int, *, options: Sequence[str]) -> Case:
    spellings = ("user-{},w", "USER-{},w", "user-{},w", "user-{} ,w")
    left = bench.write("left.csv", "k,v", (f"user-{key},v" for key in range(count)))
    right = bench.write("right.csv", "k,w", (spellings[k % 4].format(k) for k in scattered(count)))
    return bench.command(*options, left, right, rows=(count + 1) // 2)
