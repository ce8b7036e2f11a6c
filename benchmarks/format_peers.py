"""The work of the formats section, by a peer: format_peers.py ENGINE KEY LEFT RIGHT [HOW OUTPUT].

With an output it writes the join, as Parquet in the codec that LEFT's name has. With none it prints
the sum that `formats.cpp` does. It then prints the seconds of the work alone.
"""

import sys
import time
from collections.abc import Callable
from typing import Literal

import duckdb
import polars as pl


def codec_of(path: str) -> Literal["snappy", "zstd"]:
    return "zstd" if ".zstd." in path else "snappy"


def with_duckdb(key: str, left: str, right: str, how: str, output: str, as_text: bool) -> object:
    def scan(path: str) -> str:
        if ".csv" not in path:
            return f"'{path}'"
        return f"read_csv('{path}', header=true, quote='', all_varchar={as_text})"

    connection = duckdb.connect(config={"preserve_insertion_order": False})
    join = f"from {scan(left)} as l {how} join {scan(right)} as r using ({key})"
    if not output:
        return connection.sql(f"select sum(if(v1 > v2, l.id1, 0)) {join}").fetchall()[0][0]
    kind = "csv" if ".csv" in left else f"parquet, compression {codec_of(left)}"
    connection.execute(f"copy (select * {join}) to '{output}' (format {kind})")
    return 0


def with_polars(key: str, left: str, right: str, how: str, output: str, as_text: bool) -> object:
    def scan(path: str) -> pl.LazyFrame:
        if ".csv" in path:
            return pl.scan_csv(path, quote_char=None, infer_schema=not as_text)
        return pl.scan_ndjson(path) if path.endswith(".jsonl") else pl.scan_parquet(path)

    join = scan(left).join(
        scan(right), on=key, how="left" if how == "left" else "inner", maintain_order="none"
    )
    if not output:
        above = pl.col("id1").filter(pl.col("v1") > pl.col("v2"))
        return join.select(above.sum()).collect(engine="streaming").item()
    if ".csv" in left:
        join.sink_csv(output, maintain_order=False)
    else:
        join.sink_parquet(output, compression=codec_of(left), maintain_order=False)
    return 0


ENGINES: dict[str, Callable[[str, str, str, str, str, bool], object]] = {
    "duckdb": with_duckdb,
    "polars": with_polars,
}


def main() -> None:
    engine, key, left, right, *more = sys.argv[1:]
    how, output = more or ("inner", "")
    name, _, variant = engine.partition("-")
    start = time.perf_counter()
    result = ENGINES[name](key, left, right, how, output, variant == "text")
    print(result, time.perf_counter() - start)


if __name__ == "__main__":
    main()
