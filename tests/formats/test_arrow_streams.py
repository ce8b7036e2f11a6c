"""Arrow streams, to and from pyarrow, DuckDB and Polars.

MRJOIN_BUILD names a build with Parquet, which has the target `arrow_bridge`.
"""

import ctypes
import gc
import os
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from flat_types import FLAT, LONG, column, texts_of

BRIDGE = ctypes.CDLL(str(Path(os.environ["MRJOIN_BUILD"]) / "tests/libarrow_bridge.so"))


def stream(function, *arguments):
    """Calls a function of the bridge, and reads the stream that it gives."""
    given = [(ctypes.c_void_p * 5)() if hasattr(a, "__arrow_c_stream__") else a for a in arguments]
    for source, struct in zip(arguments, given, strict=True):
        if source is not struct:
            pa.RecordBatchReader.from_stream(source)._export_to_c(ctypes.addressof(struct))
    out = (ctypes.c_void_p * 5)()
    getattr(BRIDGE, function)(*given, out)
    return pa.RecordBatchReader._import_from_c(ctypes.addressof(out))


def through_mrjoin(source):
    return stream("texts", source, ctypes.c_uint64(1)).read_all()["text"].to_pylist()


def sample(n):
    return {
        "n": n,
        "small": n % 100 - 50,
        "large": 2**64 - 1 - n if n % 3 else None,
        "x": n / 2,
        "flag": n % 2 == 1,
        "colour": 1,
        "text": "t" * (n % 20) if n % 7 else None,
        "day": date(1970, 1, 1) + timedelta(n - 5),
        "time": datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=n - 5),
        "length": timedelta(minutes=n),
    }


@pytest.mark.parametrize("name", FLAT)
def test_a_stream_of_each_type_with_nulls_offsets_and_dictionaries(name):
    values, texts = column(name, 7), texts_of(name, 7)
    assert through_mrjoin(pa.table({"c": values}).slice(10)) == texts[10:]
    indices = pa.array([0, None, 2, 1, 0], pa.uint8())
    coded = pa.DictionaryArray.from_arrays(indices, values.slice(3))
    assert through_mrjoin(pa.table({"c": coded}).slice(1)) == [None, texts[2], None, texts[0]]


def test_a_dictionary_of_a_dictionary_is_refused_and_not_read_as_indices():
    coded = pa.DictionaryArray.from_arrays([1, 0], pa.array(["a", "b"]).dictionary_encode())
    with pytest.raises(OSError, match='column "c" is nested'):
        through_mrjoin(pa.table({"c": coded}))


def test_an_empty_string_is_no_null():
    for kind in (pa.string(), pa.large_binary(), pa.string_view()):
        assert through_mrjoin(pa.table({"c": pa.array(["", None], kind)})) == ["", None]


def test_streams_of_duckdb_and_polars_keep_their_order():
    expected = [f"{n}{LONG[: n % 30]}" if n % 5 else None for n in range(50_000)]
    assert through_mrjoin(pl.DataFrame({"c": expected})) == expected
    query = "select if(n % 5 = 0, null, n || left(?, n % 30)) from range(50000) as t(n)"
    assert through_mrjoin(duckdb.sql(query, params=[LONG])) == expected


def test_rows_of_the_cached_side_follow_a_stream_of_unknown_length():
    table = pa.Table.from_batches(pa.table({"c": range(9000)}).to_batches(1000))
    result = stream("texts", table, ctypes.c_uint64(9002)).read_all()
    assert result["line"].to_pylist()[:9000] == list(range(1, 9001))
    assert result["text"].to_pylist()[8999:] == ["8999", None, None]


def test_our_stream_is_valid_and_all_read_it():
    table = stream("samples", 30_000).read_all()
    table.validate(full=True)
    assert table.to_pylist() == [sample(n) for n in range(30_000)]
    assert stream("samples_again", table.slice(1), False).read_all() == table.slice(1)
    assert pl.DataFrame(stream("samples", 30_000)).equals(pl.DataFrame(table))
    ours = stream("samples", 30_000)  # noqa: F841
    totals = "select count(large), sum(small), max(day), count(distinct text) from "
    assert duckdb.sql(totals + "ours").fetchall() == duckdb.sql(totals + '"table"').fetchall()
    assert stream("samples", 0).read_all() == table.slice(0, 0)


def test_a_batch_outlives_its_stream_whose_release_ends_an_endless_run():
    reader = stream("samples", -1)
    batch = reader.read_next_batch()
    reader.close()
    assert batch.to_pylist()[0] == sample(0)


def test_errors_pass_through_both_ends_and_everything_is_released():
    gc.collect()
    before = pa.total_allocated_bytes()

    def batches():
        yield pa.record_batch({"c": range(10_000)})
        raise ValueError("the producer has failed")

    failing = pa.RecordBatchReader.from_batches(pa.schema({"c": pa.int64()}), batches())
    with pytest.raises(OSError, match="the producer has failed"):
        through_mrjoin(failing)
    with pytest.raises(OSError, match='column "c" is nested'):
        through_mrjoin(pa.table({"c": [[1]]}))
    del failing
    gc.collect()
    assert pa.total_allocated_bytes() == before


def test_a_value_that_does_not_fit_is_a_bad_row():
    table = stream("samples", 3).read_all().set_column(1, "small", [[1, 128, None]])
    with pytest.raises(OSError, match='stream:2: column "small" holds "128"'):
        stream("samples_again", table, False).read_all()
    assert stream("samples_again", table, True).read_all()["n"].to_pylist() == [0]


def test_a_whole_decimal_or_double_is_an_integer():
    def read(name, values):
        table = stream("samples", 2).read_all()
        table = table.set_column(table.column_names.index(name), name, [values])
        return stream("samples_again", table, False).read_all()[name].to_pylist()

    assert read("small", [Decimal("-100.00"), Decimal("0.00")]) == [-100, 0]
    assert read("large", [7.0, 2e16]) == [7, 2 * 10**16]
    for unfit in (Decimal("1.50"), Decimal("128.00"), 0.5):
        with pytest.raises(OSError, match='column "small" holds'):
            read("small", [unfit, unfit])


def test_typed_items_go_to_parquet_and_come_back(tmp_path):
    path = tmp_path / "samples"
    BRIDGE.write_samples(30_000, bytes(path))
    table = pq.read_table(path)
    assert table.to_pylist() == [sample(n) for n in range(30_000)]
    pq.write_table(table.append_column("nested", [[[1]] * 30_000]), path, row_group_size=700)
    assert stream("read_samples", bytes(path)).read_all().to_pylist() == table.to_pylist()


def test_plain_structs_read_and_write_named_columns(tmp_path):
    sales = {
        "id": [1, 2],
        "region": ["north", ""],
        "status": ["paid", "open"],
        "amount": pa.array([Decimal("-0.05"), Decimal("1234.50")], pa.decimal128(19, 2)),
        "note": [None, ""],
    }
    given = pa.table(
        {"unread": [[1], []], **{name.upper(): sales[name] for name in reversed(sales)}}
    )
    pq.write_table(given, tmp_path / "in")
    BRIDGE.copy_sales(bytes(tmp_path / "in"), bytes(tmp_path / "out"))
    for table in (stream("sales_again", given).read_all(), pq.read_table(tmp_path / "out")):
        assert table.to_pylist() == pa.table(sales).to_pylist()
        assert table.schema.field("amount").type == pa.decimal128(19, 2)
