"""A reader that skips row groups by our statistics finds the rows that a scan of all does."""

import math
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from tables import Tables

LONG = "a" * 63
COLUMNS = {
    "nan": pa.array([1.0, math.nan, -2.5]),
    "only nan": pa.array([math.nan, None]),
    "plus zero": pa.array([0.0, 0.0]),
    "minus zero": pa.array([-0.0, -1.0], pa.float32()),
    "small": pa.array([-128, 127, None], pa.int8()),
    "unsigned": pa.array([1, 2**32 - 1], pa.uint32()),
    "large": pa.array([2**64 - 1, 1], pa.uint64()),
    "decimal": pa.array([Decimal("-1.5"), Decimal("200"), Decimal("-300")], pa.decimal128(30, 1)),
    "text": pa.array(["z", "é", ""]),
    "long text": pa.array([LONG + "éb", LONG + "éa", LONG + "é"]),
    "long and high": pa.array(["é" * 50, "é" * 51]),
    "bytes": pa.array([b"\xff" * 70, b"\x00", b"\x80"]),
    "bool": pa.array([True, None]),
    "time": pa.array([-1, 5], pa.timestamp("us")),
}


@pytest.mark.parametrize("name", COLUMNS)
@pytest.mark.parametrize("repeats", [1, 40], ids=["plain", "dictionary"])
def test_filters_find_every_value(tmp_path, name, repeats):
    values = pa.concat_arrays([COLUMNS[name]] * repeats)
    table = Tables(tmp_path, {"k": [1] * len(values), "v": values}, "k\n1\n").parquet("--on k")
    out, frame = tmp_path / "o.parquet", pl.DataFrame(table)
    statistics = pq.ParquetFile(out).metadata.row_group(0).column(1).statistics
    assert statistics.null_count == values.null_count
    assert statistics.has_min_max == ("nan" not in name and name not in ("long and high", "bytes"))
    sought = [*COLUMNS[name].drop_null(), *([pa.scalar(0.0), pa.scalar(-0.0)] * ("zero" in name))]
    for scalar in sought:
        value = scalar.as_py()
        for sign, compare in (("=", "__eq__"), (">=", "__ge__"), ("<=", "__le__")):
            test = getattr(pc.field("v"), compare)(scalar)
            assert len(pq.read_table(out, filters=test)) == len(table.filter(test))
            test = getattr(pl.col("v"), compare)(value)
            assert len(pl.scan_parquet(out).filter(test).collect()) == len(frame.filter(test))
            count = f"select count(*) filter (v {sign} $1) from '{out}'"
            assert (
                duckdb.execute(
                    f"select count(*) from '{out}' where v {sign} $1", [value]
                ).fetchall()
                == duckdb.execute(count, [value]).fetchall()
            )


def test_a_copied_chunk_hides_no_nan(tmp_path):
    tables = Tables(tmp_path, {"k": range(2000), "v": [1.0, math.nan] * 1000}, "k\n1\n")
    tables.parquet("--on k --how left --order any")
    found = duckdb.sql(f"select k from '{tmp_path}/o.parquet' where v = 'nan'").fetchall()
    assert len(found) == 1000
