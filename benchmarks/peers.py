"""Runs one peer once, in a process of its own, and prints the seconds that the work took.

Each peer is imported by its own function, before the clock starts, and by no other.
"""

import argparse
import importlib
import os
import signal
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import sql
from workloads import WORKLOADS, ColumnType, Join, Table, Workload

CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Task:
    workload: Workload
    data: Path
    output: Path
    scratch: Path
    settings: frozenset[str]
    memory_mib: int | None = None

    def types(self, table: Table) -> dict[str, ColumnType]:
        """The types to read the columns as. Parsing costs time, and may save it in the join."""
        return {
            name: declared if self._parses(name, declared) else "text"
            for name, declared in table.columns.items()
        }

    def _parses(self, name: str, declared: ColumnType) -> bool:
        if name == "c_acctbal":
            return False  # It is only passed on, and must keep its digits.
        if "typed" in self.settings:
            return True
        if isinstance(self.workload, Join):
            return "typed-key" in self.settings and name == self.workload.key
        # A query computes with its numbers, but for a price. ISO dates compare as text.
        return declared not in ("date", "real")

    @property
    def is_ordered(self) -> bool:
        return isinstance(self.workload, Join) and self.workload.order != "any"

    @property
    def needs_quotes(self) -> bool:
        return any(table.quoted for table in self.workload.tables)


def duckdb_scan(task: Task, table: Table) -> str:
    if table.parquet:
        return f"read_parquet({sql.literal(table.path(task.data))})"
    names = {
        "int": "INTEGER",
        "long": "BIGINT",
        "real": "DECIMAL(9, 6)",
        "money": "DECIMAL(15, 2)",
        "date": "DATE",
        "text": "VARCHAR",
    }
    columns = {name: names[type_] for name, type_ in task.types(table).items()}
    quote = sql.literal('"' if table.quoted else "")
    # Its default read buffers alone would fill a small memory limit.
    buffers = ", buffer_size = 1048576, max_line_size = 65536" if task.memory_mib else ""
    return (
        f"read_csv({sql.literal(table.path(task.data))}, header = true, auto_detect = false,"
        f" delim = ',', quote = {quote}, escape = {quote}, columns = {columns}{buffers})"
    )


def prepare_duckdb(task: Task) -> Callable[[], object]:
    import duckdb

    connection = duckdb.connect()
    connection.execute(f"SET threads = {1 if 'one-thread' in task.settings else CORES}")
    connection.execute(f"SET preserve_insertion_order = {task.is_ordered}")
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"SET temp_directory = {sql.literal(task.scratch)}")
    connection.execute(sql.NO_NESTED_LOOPS)
    if task.memory_mib:
        connection.execute(f"SET memory_limit = '{task.memory_mib}MiB'")
    if "as-written" in task.settings:
        # It has no row counts for CSV, whereas every query here names the smaller side last.
        connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    select = sql.query(
        task.workload, lambda table: duckdb_scan(task, table), as_of="as-of" in task.settings
    )
    quote = "" if task.needs_quotes else ", QUOTE ''"
    statement = f"COPY ({select}) TO {sql.literal(task.output)} (FORMAT csv, HEADER{quote})"
    if isinstance(task.workload, Join) and task.workload.one_to_one:
        for table in task.workload.tables:
            check = sql.uniqueness_check(task.workload.key, duckdb_scan(task, table))
            statement = f"{check}; {statement}"
    return lambda: connection.execute(statement)


def prepare_chdb(task: Task) -> Callable[[], object]:
    session = importlib.import_module("chdb.session").Session()  # By name: it has no type hints.
    names = {
        "int": "Int32",
        "real": "Decimal(9, 6)",
        "money": "Decimal(15, 2)",
        "date": "Date",
        "text": "String",
    }

    def scan(table: Table) -> str:
        if table.parquet:
            return f"file({sql.literal(table.path(task.data))}, Parquet)"
        columns = ", ".join(f"`{name}` {names[type_]}" for name, type_ in task.types(table).items())
        return f"file({sql.literal(table.path(task.data))}, CSVWithNames, '{columns}')"

    settings: dict[str, object] = {
        "max_threads": CORES,
        "output_format_decimal_trailing_zeros": 1,
        "format_csv_null_representation": "''",
        # Unmatched text is empty anyway; unmatched numbers would be zeros.
        "join_use_nulls": int("typed" in task.settings),
    }
    output_format = "CSVWithNames"
    if not task.needs_quotes:
        # Its CSV quotes every string. This format writes the same fields bare.
        output_format = "CustomSeparatedWithNames"
        settings["format_custom_escaping_rule"] = "'Raw'"
        settings["format_custom_field_delimiter"] = "','"
        settings["format_tsv_null_representation"] = "''"
    if "as-written" in task.settings:
        settings["query_plan_join_swap_table"] = "'false'"
    for name, value in settings.items():
        session.query(f"SET {name} = {value}")
    statement = (
        f"{sql.query(task.workload, scan)}"
        f" INTO OUTFILE {sql.literal(task.output)} FORMAT {output_format}"
    )
    return lambda: session.query(statement)


def prepare_polars(task: Task) -> Callable[[], object]:
    import polars as pl

    import polars_queries

    types = {
        "int": pl.Int32,
        "long": pl.Int64,
        "real": pl.Float64,
        "money": pl.Float64,
        "date": pl.Date,
        "text": pl.String,
    }
    workload = task.workload
    is_tpch = not isinstance(workload, Join) and workload.program == "tpch"

    def scan(table: Table) -> pl.LazyFrame:
        if table.parquet:
            # Its product of two decimals is rounded to their scale, which would change the sums.
            money = [name for name, type_ in task.types(table).items() if type_ == "money"]
            return pl.scan_parquet(table.path(task.data)).cast(dict.fromkeys(money, pl.Float64))
        return pl.scan_csv(
            table.path(task.data),
            schema={name: types[type_] for name, type_ in task.types(table).items()},
            quote_char='"' if table.quoted else None,
        )

    def run() -> None:
        if isinstance(workload, Join):
            rows = scan(workload.left).join(
                scan(workload.right),
                on=workload.key,
                how="left" if workload.how == "left" else "inner",
                maintain_order="left" if workload.order == "left" else "none",
                validate="1:1" if workload.one_to_one else "m:m",
                build_side="force_right" if "as-written" in task.settings else "auto",
            )
            if workload.order == "key":
                rows = rows.sort(workload.key)
        else:
            frames = {table.name: scan(table) for table in workload.tables}
            rows = polars_queries.query(workload, frames, task.settings)
        rows.select(workload.header).sink_csv(
            task.output,
            quote_style="necessary" if task.needs_quotes else "never",
            float_precision=4 if is_tpch else None,
            maintain_order=is_tpch or task.is_ordered,
            engine="streaming",
        )

    return run


PEERS = {"duckdb": prepare_duckdb, "polars": prepare_polars, "chdb": prepare_chdb}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("workload", choices=WORKLOADS)
    for name in ("data", "output", "scratch"):
        parser.add_argument(name, type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--memory-mib", type=int)
    parser.add_argument("--give-up-after", type=float, default=0, metavar="SECONDS")
    args = parser.parse_args()

    task = Task(
        WORKLOADS[args.workload],
        args.data,
        args.output,
        args.scratch,
        frozenset(args.settings),
        args.memory_mib,
    )
    run = PEERS[args.peer](task)
    signal.setitimer(signal.ITIMER_REAL, args.give_up_after)  # Its signal ends the process.
    start = time.perf_counter()
    run()
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(seconds)


if __name__ == "__main__":
    main()
