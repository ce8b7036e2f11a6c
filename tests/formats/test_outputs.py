"""Further outputs of the command, as DuckDB, Polars and pyarrow read them."""

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import Tables, decimals

VALUES = ["..", ".", "a/b", "a=b", "50%", "%41", "a b+c", "é", "x\ny", "_x", "*", "\\", None]


@pytest.mark.parametrize("form", ["text", "parquet"])
def test_peers_read_the_values_of_partitions_back(tmp_path, form):
    keys = list(range(len(VALUES)))
    tables = Tables(tmp_path, {"k": keys, "p": VALUES}, {"k": keys})
    tables.run(f"--on=k --output-dir=out --partition-by=p --output-format={form}", 0)
    parts = f"{tmp_path}/out/*/part-*"
    reader = "read_csv" if form == "text" else "read_parquet"
    query = f"select p from {reader}('{parts}', hive_partitioning = true) order by k"
    assert [value for (value,) in duckdb.sql(query).fetchall()] == VALUES
    if form == "parquet":
        assert pl.read_parquet(parts, hive_partitioning=True).sort("k")["p"].to_list() == VALUES


def test_unmatched_rows_keep_their_types_in_parquet(tmp_path):
    left = {"k": pa.array([1, 2], pa.int8()), "price": decimals(5, 2, "1.50", None)}
    tables = Tables(tmp_path, left, {"k": [1, 3]})
    tables.run("--on=k --left-unmatched=l.parquet --right-unmatched=r.csv", 0)
    assert pq.read_table(tmp_path / "l.parquet") == pa.table(left).slice(1)
    assert (tmp_path / "r.csv").read_text() == "k\n3\n"
