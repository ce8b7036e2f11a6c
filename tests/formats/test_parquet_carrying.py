"""From Parquet to Parquet, columns are copied, picked from their pages, or decoded into rows."""

import json
import random

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from flat_types import FLAT, column
from tables import Tables

ROWS = 12_000
COMMON = sorted(FLAT.keys() - {"f16", "decimal76", "duration", "uuid", "large", "view"})


def facts(rng):
    """Its columns have dictionaries that hold, that overflow, or none."""
    columns = {name: column(name, ROWS // 3) for name in rng.sample(COMMON, 6)}
    columns["unique"] = [None if n % 50 == 0 else f"{n * n:x}" * 20 for n in range(ROWS)]
    columns["late"] = [None if n < 7000 else n % 900 for n in range(ROWS)]
    if rng.random() < 0.5:
        columns["tags"] = [None if n % 5 == 0 else [n] * (n % 3) for n in range(ROWS)]
    return pa.table({"n": range(ROWS), "k": [rng.randrange(400) for _ in range(ROWS)], **columns})


def chunk_bytes(path, name):
    file, data = pq.ParquetFile(path), path.read_bytes()
    at = [each.path for each in file.schema].index(name)
    chunks = (file.metadata.row_group(n).column(at) for n in range(file.num_row_groups))
    return [
        data[(each.dictionary_page_offset or each.data_page_offset) :][: each.total_compressed_size]
        for each in chunks
    ]


@pytest.mark.parametrize("seed", range(16))
def test_any_join_gives_the_rows_that_pyarrow_takes(tmp_path, seed):
    rng = random.Random(seed)
    left = facts(rng)
    pq.write_table(
        left,
        tmp_path / "a",
        row_group_size=rng.choice([700, 5000, 6000, ROWS]),
        compression=rng.choice(["snappy", "snappy", "zstd"]),
        data_page_size=rng.choice([2000, 2**20]),
        dictionary_pagesize_limit=rng.choice([20_000, 2**20]),
        data_page_version=rng.choice(["1.0", "2.0"]),
        write_batch_size=300,
    )
    keys = [[5], range(20, 420), [*range(400), *[7] * 30, 900], range(400)][seed % 4]
    kind = ["inner", "left", "full", "left"][seed // 4]
    tables = Tables(tmp_path, None, {"k": keys, "m": range(len(keys))})
    options = f"--on k --how {kind} --order any --threads {rng.choice([1, 2, 3])}"
    ours = tables.parquet(options + rng.choice(["", "", " --memory 8M"]))

    a, b = left.select(["n", "k"]), pq.read_table(tmp_path / "b")
    how = "inner" if kind == "inner" else f"{kind} outer"
    order = [("n", "ascending"), ("m", "ascending")]
    pairs = a.join(b, "k", join_type=how).sort_by(order)
    expected = pq.read_table(tmp_path / "a").take(pairs["n"]).set_column(1, "k", pairs["k"])
    assert ours.sort_by(order) == expected.append_column("m", pairs["m"])
    out = tmp_path / "o.parquet"
    assert pl.read_parquet(out).equals(pl.DataFrame(ours))
    assert not duckdb.sql(f"from ours except all from '{out}'").fetchall()


@pytest.mark.parametrize("writer", ["pyarrow", "polars", "duckdb"])
def test_a_lookup_copies_chunks_with_their_statistics(tmp_path, writer):
    left, a, out = facts(random.Random(1)), tmp_path / "a", tmp_path / "o.parquet"
    if writer == "pyarrow":
        pq.write_table(left, a, row_group_size=6000, write_page_checksum=True)
    elif writer == "polars":
        pl.DataFrame(left).write_parquet(a, row_group_size=6000, compression="snappy")
    else:
        duckdb.from_arrow(left).write_parquet(str(a), row_group_size=6144)
    tables = Tables(tmp_path, None, "k,name\n1,one\n")
    ours = tables.parquet("--on k --how left --order any --threads 1")
    for name in ("n", "k", "unique", "late"):
        assert chunk_bytes(out, name) == chunk_bytes(a, name)
    assert pl.read_parquet(out).drop("name").equals(pl.read_parquet(a))
    assert ours["name"].to_pylist() == ["one" if k == 1 else None for k in left["k"].to_pylist()]
    others = f"select * exclude (name) from '{out}' except all from read_parquet('{a}')"
    assert not duckdb.sql(others).fetchall()
    assert pq.ParquetFile(out).metadata.row_group(1).column(0).statistics.max == ROWS - 1


def test_a_copied_chunk_is_checked(tmp_path):
    pq.write_table(facts(random.Random(1)), tmp_path / "a", write_page_checksum=True)
    whole, chunk = (tmp_path / "a").read_bytes(), chunk_bytes(tmp_path / "a", "unique")[0]
    (tmp_path / "a").write_bytes(whole.replace(chunk, chunk[:-9] + b"\xff" * 9))
    tables = Tables(tmp_path, None, "k\n1\n")
    said = tables.error("--on k --how left --order any --threads 1 -o o.parquet")
    assert "a: it cannot be read as Parquet" in said
    assert "checksum" in said


def test_a_long_row_that_repeats_makes_no_huge_row_group(tmp_path):
    texts = [random.Random(1).randbytes(100_000).hex(), *map(str, range(1999))]
    pq.write_table(pa.table({"k": range(2000), "v": texts}), tmp_path / "a", use_dictionary=False)
    (tmp_path / "b").write_text("k\n" + "0\n" * 200)
    tables = Tables(tmp_path, None, None)
    ours = tables.parquet("--on k --order any --memory 64M --threads 1")
    assert ours["v"].to_pylist() == texts[:1] * 200
    assert max(map(len, chunk_bytes(tmp_path / "o.parquet", "v"))) < 8 * 2**20


def test_the_few_rows_of_many_splits_share_a_row_group(tmp_path):
    (tmp_path / "a").write_text("k,v\n" + "".join(f"{n % 10},{n}\n" for n in range(100_000)))
    ours = Tables(tmp_path, None, "k\n1\n").parquet("--on k --how left --order any --threads 3")
    assert ours["v"].to_pylist() == [str(n) for n in range(100_000)]
    assert pq.ParquetFile(tmp_path / "o.parquet").num_row_groups == 1


SORTED_KEYS = {
    "signed": lambda n: pa.array(n, pa.int64()),
    "unsigned": lambda n: pa.array([x if x is None else (x + 2000) << 52 for x in n], pa.uint64()),
    "decimal": lambda n: pc.divide(
        pa.array(n, pa.decimal128(9, 2)), pa.scalar(4, pa.decimal128(1))
    ),
    "date": lambda n: pa.array(n, pa.int32()).cast(pa.date32()),
    "text": lambda n: pa.array([x if x is None else chr(x + 2000) * 70 for x in n]),
}


@pytest.mark.parametrize("kind", SORTED_KEYS)
def test_row_groups_that_cannot_match_are_not_read_but_counted(tmp_path, kind):
    numbers = [None if n % 100 == 50 else n for n in range(-2000, 2000)]
    left = pa.table({"k": SORTED_KEYS[kind](numbers), "n": numbers})
    pq.write_table(left, tmp_path / "a", row_group_size=1000, write_page_checksum=True)
    tables = Tables(tmp_path, None, {"k": SORTED_KEYS[kind]([-1001, 1000, 1999])})
    join = "--on k --order any --select n --strategy map-side "
    assert tables.text(join + "--how left").count("\n") == 4001

    whole = (tmp_path / "a").read_bytes()
    for chunk in chunk_bytes(tmp_path / "a", "n")[1:3]:
        whole = whole.replace(chunk, bytes(len(chunk)))
    (tmp_path / "a").write_bytes(whole)
    assert tables.text(join + "--report r.json").split() == ["n", "-1001", "1000", "1999"]
    counts = json.loads((tmp_path / "r.json").read_text())["left"]
    assert [counts[name] for name in ("matched", "unmatched", "null_keys")] == [3, 3997, 40]
    assert "damaged" in tables.error(join + "--how left")
