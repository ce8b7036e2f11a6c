"""Joins of sorted files, by a peer: merge_peers.py ENGINE WORK LEFT RIGHT OUTPUT.

It prints the seconds of the work alone. DuckDB cannot be told that an input is sorted.
"""

import sys
import time

import duckdb
import polars as pl


def with_polars(work: str, left: str, right: str, output: str) -> None:
    def scan(path: str) -> pl.LazyFrame:
        table = pl.scan_csv(
            path, infer_schema=False, schema_overrides={"n": pl.Int64}, quote_char=None
        )
        return table.set_sorted("n")

    if work == "full":
        joined = scan(left).join(scan(right), on="n", how="full", coalesce=True)
    else:
        joined = scan(left).join_asof(
            scan(right), on="n", by="symbol", coalesce=False, check_sortedness=False
        )
    joined.sink_csv(output)


def with_duckdb(work: str, left: str, right: str, output: str) -> None:
    a, b = (
        f"read_csv('{path}', quote = '', all_varchar = true, types = {{'n': 'BIGINT'}})"
        for path in (left, right)
    )
    query = (
        f"FROM {a} a FULL JOIN {b} b USING (n)"
        if work == "full"
        else f"SELECT a.*, b.n AS n_right, quote FROM {a} a ASOF LEFT JOIN {b} b USING (symbol, n)"
    )
    connection = duckdb.connect(
        config={"preserve_insertion_order": False, "asof_loop_join_threshold": 0}
    )
    connection.execute("SET enable_progress_bar = false")
    connection.execute(f"COPY ({query}) TO '{output}' (FORMAT csv, HEADER, QUOTE '')")


def main() -> None:
    engine, *arguments = sys.argv[1:]
    start = time.perf_counter()
    {"duckdb": with_duckdb, "polars": with_polars}[engine](*arguments)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
