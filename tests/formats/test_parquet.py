"""The command on Parquet files, to and from pyarrow, DuckDB and Polars.

MRJOIN_BUILD names a build that has the target `mrjoin_cli`.
"""

import csv
import gzip
import io
import os
import subprocess
from datetime import date, datetime
from pathlib import Path

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from flat_types import FLAT, column, texts_of
from pyarrow.parquet import encryption

BUILD = Path(os.environ["MRJOIN_BUILD"])


def mrjoin(folder, arguments, status=0):
    command = [BUILD / "mrjoin", *arguments.split()]
    ran = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    assert ran.returncode == status, ran.stderr
    if status != 0:
        return ran.stderr.decode()
    return list(csv.reader(io.StringIO(ran.stdout.decode(), newline="")))


def write_with_duckdb(table, path):
    duckdb.from_arrow(table).write_parquet(str(path), row_group_size=2048)


# How each writes, and the types that it lacks or changes.
WRITERS = {
    "pyarrow": (lambda table, path: pq.write_table(table, path, row_group_size=100), ()),
    # Its columns' pages end at different rows, and its numbers are stored in other ways.
    "pyarrow, small pages": (
        lambda table, path: pq.write_table(
            table,
            path,
            data_page_size=700,
            write_batch_size=7,
            data_page_version="2.0",
            use_dictionary=False,
            store_decimal_as_integer=True,
            column_encoding={"text": "DELTA_BYTE_ARRAY", "i16": "DELTA_BINARY_PACKED"},
        ),
        (),
    ),
    "duckdb": (write_with_duckdb, ("f16", "decimal76", "duration")),
    "polars": (
        lambda table, path: pl.DataFrame(table).write_parquet(path, row_group_size=100),
        ("decimal76", "uuid"),
    ),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_every_flat_type_prints_and_passes_through(tmp_path, writer):
    write, lacking = WRITERS[writer]
    names = [name for name in FLAT if name not in lacking]
    write(pa.table({"k": range(4500), **{n: column(n, 1500) for n in names}}), tmp_path / "a")
    (tmp_path / "b").write_text("k,w\n" + "".join(f"{k},{k % 2 or ''}\n" for k in range(4500)))

    header, *rows = mrjoin(tmp_path, "--on k --order left a b")
    assert header == ["k", *names, "w"]
    for at, name in enumerate(names, 1):
        assert [row[at] or None for row in rows] == texts_of(name, 1500), name

    mrjoin(tmp_path, "--on k --order left --strategy reduce-side --threads 3 -o o.parquet a b")
    ours, theirs = pq.read_table(tmp_path / "o.parquet"), pq.read_table(tmp_path / "a")
    for name in theirs.column_names:
        assert ours[name] == theirs[name].cast(ours[name].type), name
        assert ours[name].type == theirs[name].type or ours[name].type in (pa.string(), pa.binary())
    assert ours["w"].to_pylist() == [None, "1"] * 2250

    common = ",".join(["k", *(n for n in names if n not in ("f16", "decimal76", "duration"))])
    mrjoin(tmp_path, f"--on k --select {common} -o o.parquet a b")
    a, out = tmp_path / "a", tmp_path / "o.parquet"
    quoted = ",".join(f'"{name}"' for name in common.split(","))
    assert not duckdb.sql(
        f"select {quoted} from read_parquet('{a}') except from '{out}'"
    ).fetchall()
    assert pl.read_parquet(out).sort("k").equals(pl.read_parquet(a, columns=common.split(",")))


def test_times_as_spark_and_others_store_them(tmp_path):
    far = pa.array([datetime.max, None, datetime.min], pa.timestamp("us"))
    pq.write_table(pa.table({"k": [1, 2, 3], "t": far}), tmp_path / "a", flavor="spark")
    days = pa.array([date(2024, 2, 29), None, date(1969, 1, 1)], pa.date64())
    seconds = pa.array([1, None, -1], pa.timestamp("s"))
    pq.write_table(pa.table({"k": [1, 2, 3], "d": days, "s": seconds}), tmp_path / "b")
    _, *rows = mrjoin(tmp_path, "--on k --order left a b")
    assert [row[1] for row in rows] == ["9999-12-31T23:59:59.999999Z", "", "0001-01-01T00:00:00Z"]
    assert [row[2] for row in rows] == ["2024-02-29", "", "1969-01-01"]
    assert [row[3] for row in rows] == ["1970-01-01T00:00:01", "", "1969-12-31T23:59:59"]

    pq.write_table(pa.table({"k": [1, 2, 3], "t": column("local")}), tmp_path / "a", flavor="spark")
    assert [row[1] or None for row in mrjoin(tmp_path, "--on k a b")[1:]] == [
        text and text + "Z" for text in texts_of("local")
    ]
    close = pa.array([-2, None, 0], pa.timestamp("ns", "UTC"))
    pq.write_table(pa.table({"t": close}), tmp_path / "c", flavor="spark")
    mrjoin(tmp_path, "--on t -o o.parquet a c")
    assert pq.read_table(tmp_path / "o.parquet") == pq.read_table(tmp_path / "a").slice(2)
    pq.write_table(pa.table({"t": pa.array([7], pa.timestamp("ms", "UTC"))}), tmp_path / "c")
    mrjoin(tmp_path, "--on t --how full --order left -o o.parquet a c")
    times = pq.read_table(tmp_path / "o.parquet")["t"].cast(pa.int64())
    assert times.to_pylist() == [-1, None, 0, 7_000_000]

    span = "interval '14 months 3 days 1.5 seconds'"
    duckdb.sql(f"select 1 as k, {span} as span").write_parquet(str(tmp_path / "a"))
    assert mrjoin(tmp_path, "--on k --select span a b")[1] == ["P14M3DT1.500S"]
    mrjoin(tmp_path, "--on k -o o.parquet a b")
    assert duckdb.sql(f"select span = {span} from '{tmp_path}/o.parquet'").fetchall() == [(True,)]


def test_names_of_columns(tmp_path):
    table = pa.table({"k": [1], "a": [2], "A": ["x"], "a\0b": [3]})
    pq.write_table(table, tmp_path / "a")
    mrjoin(tmp_path, "--on k --how left-semi -o o.parquet a a")
    assert pq.read_table(tmp_path / "o.parquet") == table
    for header, cause in ((b"k,caf\xe9,b", "not UTF-8"), (b"k,b,b", "more than one column")):
        (tmp_path / "b").write_bytes(header + b"\n1,2,3\n")
        assert cause in mrjoin(tmp_path, "--on k -o o.parquet b a", status=1)


@pytest.mark.parametrize("group_rows", [110_001, 700_000])
def test_row_groups_that_workers_share_keep_their_rows_and_numbers(tmp_path, group_rows):
    rows = range(700_000)
    texts = [None if n % 7 == 0 else "x" if n == 699_990 else str(n % 5000) for n in rows]
    table = pa.table({"k": rows, "v": texts, "b": [n % 3 == 0 for n in rows]})
    pq.write_table(table, tmp_path / "a", row_group_size=group_rows)
    (tmp_path / "b").write_text("v\n1\n")
    mrjoin(tmp_path, "--on v --how left --threads 3 -o o.parquet a b")
    assert pq.read_table(tmp_path / "o.parquet") == table
    assert "a:699991:" in mrjoin(tmp_path, "--on v --numeric -o o.parquet a b", status=1)


def test_a_key_that_either_side_fills_keeps_its_type_only_if_both_have_it(tmp_path):
    pq.write_table(pa.table({"k": [1, None], "v": [0.5, 1.5]}), tmp_path / "a")
    pq.write_table(pa.table({"k": [1, 2], "w": [True, False]}), tmp_path / "b")
    (tmp_path / "c").write_text("k\n1\nx\n")
    options = "--on k --how full --order left --indicator i -o o.parquet a "
    mrjoin(tmp_path, options + "b")
    assert pq.read_table(tmp_path / "o.parquet").to_pydict() == {
        "k": [1, None, 2],
        "v": [0.5, 1.5, None],
        "w": [True, None, False],
        "i": ["both", "left_only", "right_only"],
    }
    mrjoin(tmp_path, options + "c")
    assert pq.read_table(tmp_path / "o.parquet")["k"].to_pylist() == ["1", None, "x"]


def test_folders_give_columns_and_parts_may_differ(tmp_path):
    table = pa.table({"k": [1, 2], "v": [3, 4], "city": ["New York/2", None]})
    pq.write_to_dataset(table, tmp_path / "a", partition_cols=["city"])
    (tmp_path / "b").write_text("k\n1\n2\n3\n")
    rows = [["k", "v", "city"], ["1", "3", "New York/2"], ["2", "4", ""]]
    assert mrjoin(tmp_path, "--on k --order key a b") == rows
    mrjoin(tmp_path, "--on k --output-format parquet --output-dir out a b")
    assert pq.read_table(tmp_path / "out").sort_by("k") == table
    mrjoin(tmp_path, "--on k --output-dir named.parquet/ a b")
    assert pq.read_table(tmp_path / "named.parquet").sort_by("k") == table

    pq.write_table(pa.table({"w": [5], "K": ["3"]}), tmp_path / "a/more")
    assert "--union-columns" in mrjoin(tmp_path, "--on k a b", status=1)
    united = mrjoin(tmp_path, "--on k --order key --union-columns a b")
    assert (united[0], united[3]) == (["k", "v", "w", "city"], ["3", "", "5", ""])
    said = mrjoin(tmp_path, "--on k --union-columns -o o.parquet a b", status=1)
    assert "has text where another part has int64" in said


def test_zones_of_parts_may_differ_and_columns_can_be_renamed(tmp_path):
    (tmp_path / "a").mkdir()
    for key, zone in enumerate(["UTC", "Etc/UTC"]):
        times = pa.array([key], pa.timestamp("us", zone))
        pq.write_table(pa.table({"k": [key], "t": times}), tmp_path / f"a/{key}")
    (tmp_path / "b").write_text("id\n0\n1\n")
    mrjoin(tmp_path, "--on id --left-columns id,at --order left -o o.parquet a b")
    assert pq.read_table(tmp_path / "o.parquet")["at"].cast(pa.int64()).to_pylist() == [0, 1]
    assert "it has 2 columns" in mrjoin(tmp_path, "--on id --left-columns id a b", status=1)


def test_look_alikes_are_named_and_the_version_lists_libraries(tmp_path):
    table = pa.table({"k": [1]})
    pq.write_table(table, tmp_path / "a")
    (tmp_path / "a.gz").write_bytes(gzip.compress((tmp_path / "a").read_bytes()))
    assert "unpack it first" in mrjoin(tmp_path, "--on k a.gz a", status=1)
    with pa.ipc.new_file(tmp_path / "b", table.schema) as file:
        file.write(table)
    assert "an Arrow file" in mrjoin(tmp_path, "--on k b a", status=1)
    version = str(mrjoin(tmp_path, "--version")).lower()
    assert all(name in version for name in ("parquet", "gzip", "zip", "zstd"))


def test_empty_cut_and_damaged_files(tmp_path):
    table = pa.table({"k": range(5000), "list": [[1]] * 5000, "v": [f"v{n}" for n in range(5000)]})
    pq.write_table(table, tmp_path / "a", write_page_checksum=True)
    pq.write_table(table.select(["k"]).slice(0, 0), tmp_path / "empty")
    assert mrjoin(tmp_path, "--on k --select v,k empty a") == [["v", "k"]]
    mrjoin(tmp_path, "--on k --select v,k -o o.parquet empty a")
    assert pq.read_table(tmp_path / "o.parquet") == table.select(["v", "k"]).slice(0, 0)

    whole = (tmp_path / "a").read_bytes()
    for broken in (whole[:-1], whole[:500], whole[:500] + bytes(100) + whole[600:]):
        (tmp_path / "broken").write_bytes(broken)
        said = mrjoin(tmp_path, "--on k --select v broken a", status=1)
        assert "broken: it cannot be read as Parquet" in said


def test_a_column_that_lacks_a_page_does_not_get_that_of_the_next(tmp_path):
    table = pa.table({"k": [1, 2, 3], "v": [70, 80, 90]})
    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    pq.write_table(table, tmp_path / "a", **options)
    damaged = bytearray((tmp_path / "a").read_bytes())
    damaged[5] = 2  # the first page becomes an index page, which readers skip
    (tmp_path / "damaged").write_bytes(damaged)
    assert "it is damaged" in mrjoin(tmp_path, "--on k --how left damaged a", status=1)


def test_text_that_is_not_utf8_is_refused(tmp_path):
    (tmp_path / "a").write_bytes(b"k,v\n1,caf\xe9\n")
    assert "--encoding" in mrjoin(tmp_path, "--on k -o o.parquet a a", status=1)
    assert not (tmp_path / "o.parquet").exists()
    mrjoin(tmp_path, "--on k --encoding latin1 -o o.parquet a a")
    assert pq.read_table(tmp_path / "o.parquet")["v"].to_pylist() == ["café"]


def peak_mib(folder, arguments):
    command = ["time", "-f%M", BUILD / "mrjoin", "-q", *arguments.split()]
    ran = subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return int(ran.stderr.split()[-1]) / 1024


@pytest.mark.parametrize(
    ("which", "cause"),
    [
        ({"column_keys": {"secret": ["v"]}, "plaintext_footer": True}, "a column is encrypted"),
        ({"uniform_encryption": True, "plaintext_footer": True}, "encrypted Parquet"),
        ({"uniform_encryption": True}, "encrypted Parquet"),
    ],
)
def test_encrypted_files_are_refused(tmp_path, which, cause):
    class KeysAsText(encryption.KmsClient):
        def wrap_key(self, key, _master):
            return key.hex()

    settings = encryption.EncryptionConfiguration("footer", **which)
    keys = encryption.CryptoFactory(lambda _: KeysAsText()).file_encryption_properties(
        encryption.KmsConnectionConfig(), settings
    )
    pq.write_table(pa.table({"k": [1], "v": [2]}), tmp_path / "a", encryption_properties=keys)
    assert cause in mrjoin(tmp_path, "--on k a a", status=1)
    if "column_keys" in which:
        assert mrjoin(tmp_path, "--on k --select k a a") == [["k"], ["1"]]


@pytest.mark.parametrize("page_size", [4_000, 16_384, 2**20])
def test_one_huge_row_group_keeps_to_the_budget_or_is_refused(tmp_path, page_size):
    rows = 1_000_000
    table = pa.table({"k": range(rows), "v": [f"{n:0100}" for n in range(rows)]})
    options = {"row_group_size": rows, "compression": "none", "use_dictionary": False}
    pq.write_table(table, tmp_path / "a", data_page_size=page_size, write_batch_size=8, **options)
    pq.write_table(table.slice(0, 1).select(["k"]), tmp_path / "b")
    join = "--on k --how left --memory 16M -o o.parquet "
    loaded = peak_mib(tmp_path, join + "b b")
    assert peak_mib(tmp_path, join + "a b") < loaded + 16
    assert pq.read_table(tmp_path / "o.parquet") == table

    pq.write_table(table, tmp_path / "a", data_page_size=2**30, max_rows_per_page=rows, **options)
    assert "raise --memory" in mrjoin(tmp_path, join + "a b", status=1)


def test_more_threads_do_not_make_large_pages_unreadable(tmp_path):
    rows = 20_000
    texts = [f"{n:0100}" for n in range(rows)]
    table = pa.table({"k": range(rows), **{f"v{n}": texts for n in range(20)}})
    pq.write_table(table, tmp_path / "a", row_group_size=5000, use_dictionary=False)
    (tmp_path / "b").write_text("k\n1\n")
    for threads in (1, 4):
        join = f"--on k --how left --memory 48M --threads {threads} -o o.csv a b"
        assert peak_mib(tmp_path, join) < 48 + 16
        assert pl.read_csv(tmp_path / "o.csv")["k"].to_list() == list(range(rows))


@pytest.mark.parametrize(("columns", "rows"), [(200, 10_000), (2000, 500)])
def test_a_wide_output_keeps_to_the_budget(tmp_path, columns, rows):
    table = pa.table({f"c{c}": [f"{c}-{n * n}" for n in range(rows)] for c in range(columns)})
    pl.DataFrame(table).write_csv(tmp_path / "a")
    (tmp_path / "b").write_text("c0\n1\n")
    assert peak_mib(tmp_path, "--on c0 --how left --memory 4M -o o.parquet a b") < 4 + 24
    assert pq.read_table(tmp_path / "o.parquet") == table
    assert peak_mib(tmp_path, "--on c0 --how left --memory 32M -o o.csv o.parquet b") < 32 + 24
    assert (tmp_path / "o.csv").read_bytes() == (tmp_path / "a").read_bytes()


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd", "lz4", "brotli"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_every_codec_and_encoding(tmp_path, codec, version):
    rows = range(1500)
    some = {
        "DELTA_BINARY_PACKED": [(-3) ** (n % 40) for n in rows],
        "DELTA_LENGTH_BYTE_ARRAY": ["x" * (n % 70) for n in rows],
        "DELTA_BYTE_ARRAY": [f"front {n // 7}" for n in rows],
        "BYTE_STREAM_SPLIT": [n / 7 for n in rows],
        "RLE": [n % 100 < 60 or n % 3 == 0 for n in rows],
    }
    nulls = [n % 11 == 0 or 500 < n < 900 for n in rows]
    table = pa.table({"k": rows, **{name: pa.array(some[name], mask=nulls) for name in some}})
    options = {"use_dictionary": False, "data_page_size": 500, "write_batch_size": 150}
    options |= {"column_encoding": {name: name for name in some}, "data_page_version": version}
    pq.write_table(table, tmp_path / "a", compression=codec, **options)
    (tmp_path / "b").write_text("k\n1\n")
    mrjoin(tmp_path, "--on k --how left --order left -o o.parquet a b")
    assert pq.read_table(tmp_path / "o.parquet") == table


def test_values_that_share_long_fronts_keep_to_the_budget(tmp_path):
    table = pa.table({"k": range(3000), "v": ["x" * 40_000 + str(n) for n in range(3000)]})
    options = {"use_dictionary": False, "column_encoding": {"v": "DELTA_BYTE_ARRAY"}}
    pq.write_table(table, tmp_path / "a", **options)
    (tmp_path / "b").write_text("k\n1\n")
    join = "--on k --how left-anti --memory 16M --compress zstd -o o.parquet a b"
    assert peak_mib(tmp_path, join) < 16 + 24
    assert pq.read_table(tmp_path / "o.parquet") == table.take([0, *range(2, 3000)])


def test_a_part_with_one_of_two_names_that_differ_in_case_fills_only_that(tmp_path):
    (tmp_path / "a").mkdir()
    pq.write_table(pa.table({"k": [1], "x": [2], "X": [3]}), tmp_path / "a/1")
    pq.write_table(pa.table({"k": [1], "X": [4]}), tmp_path / "a/2")
    (tmp_path / "b").write_text("k\n1\n")
    rows = mrjoin(tmp_path, "--on k --union-columns --order left a b")
    assert rows[1:] == [["1", "2", "3"], ["1", "", "4"]]


def test_a_widened_time_of_day_gets_no_zone(tmp_path):
    pq.write_table(pa.table({"t": column("time")}), tmp_path / "a")
    pq.write_table(pa.table({"t": column("time_us")}), tmp_path / "b")
    mrjoin(tmp_path, "--on t --how full -o o.parquet a b")
    assert duckdb.read_parquet(str(tmp_path / "o.parquet")).types == ["TIME"]
