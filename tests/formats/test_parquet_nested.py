"""Lists, structs and maps pass through a join, print as JSON, and have members that are keys."""

import csv
import io
import json
import random
from datetime import timedelta

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from tables import Tables

POINT = pa.struct([("x", pa.int8()), pa.field("y", pa.float64(), False), ("ok", pa.bool_())])
TYPES = {
    "words": pa.list_(pa.string()),
    "grid": pa.list_(pa.list_(pa.field("element", pa.int64(), False))),
    "point": POINT,
    "path": pa.struct([("name", pa.string()), ("points", pa.list_(POINT))]),
    "counts": pa.map_(pa.string(), pa.list_(pa.uint32())),
}


def value_of(kind, rng, nullable=True):
    if nullable and rng.random() < 0.2:
        return None
    if pa.types.is_map(kind):
        return [(f"k{n}", value_of(kind.item_type, rng)) for n in range(rng.randrange(3))]
    if pa.types.is_list(kind):
        inner = kind.value_field
        return [value_of(inner.type, rng, inner.nullable) for _ in range(rng.randrange(4))]
    if pa.types.is_struct(kind):
        return {field.name: value_of(field.type, rng, field.nullable) for field in kind}
    number = rng.randrange(100)
    simple = {pa.string(): f'"é{number}\n', pa.bool_(): number < 50, pa.float64(): number / 8}
    return simple.get(kind, number)


def nested_table(rows):
    rng = random.Random(1)
    fields = [pa.field(name, kind, name != "grid") for name, kind in TYPES.items()]
    values = [[value_of(each.type, rng, each.nullable) for _ in range(rows)] for each in fields]
    return pa.table([list(range(rows)), *values], pa.schema([("k", pa.int64()), *fields]))


WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(
        table, path, row_group_size=1500, data_page_size=300, write_batch_size=50
    ),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
    "polars": lambda table, path: pl.DataFrame(table).write_parquet(path),
}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("strategy", ["map-side", "reduce-side --memory 8M", "semi-join", "merge"])
def test_they_are_carried_from_a_side_that_may_be_missing(tmp_path, writer, strategy):
    WRITERS[writer](nested_table(2000), tmp_path / "b")
    keys = sorted([*range(-5, 2000, 2), 7, 7])
    ours = Tables(tmp_path, {"k": keys}, None).parquet(f"--on k --how left --strategy {strategy}")
    theirs = pq.read_table(tmp_path / "b").to_pylist()
    missing = dict.fromkeys(TYPES)
    assert ours.to_pylist() == [theirs[k] if k >= 0 else {"k": k, **missing} for k in keys]
    out, b = tmp_path / "o.parquet", tmp_path / "b"
    others = duckdb.sql(f"from '{out}' where k >= 0 except from read_parquet('{b}')")
    assert not others.fetchall()
    assert pl.read_parquet(out)[3:].equals(pl.read_parquet(b)[keys[3:]])


def test_they_print_as_json(tmp_path):
    table = nested_table(500)
    pq.write_table(table, tmp_path / "a")
    text = Tables(tmp_path, None, "k\n-1\n").text("--on k --how left")
    rows = [
        {name: json.loads(field) if field else None for name, field in row.items()}
        for row in csv.DictReader(io.StringIO(text))
    ]
    assert rows == table.to_pylist(maps_as_pydicts="strict")


def test_a_member_is_a_key_or_a_column_by_its_path(tmp_path):
    users = [{"id": 1, "home": {"city": "Oslo"}}, None, {"id": 2, "home": None}]
    tables = Tables(tmp_path, {"user": users}, "id,name\n1,Ann\n3,Cy\n")
    join = "--left-on user.id --right-on id "
    assert tables.text(join + "--select name,user.home.city") == "name,user.home.city\nAnn,Oslo\n"
    assert tables.parquet(join + "--how full --left-unmatched u.parquet").to_pydict() == {
        "user": [*users, None],
        "id": ["1", None, None, "3"],
        "name": ["Ann", None, None, "Cy"],
    }
    assert pq.read_table(tmp_path / "u.parquet").to_pydict() == {"user": users[1:]}


def test_a_column_that_is_named_like_a_member_is_not_lost_in_it(tmp_path):
    tables = Tables(tmp_path, {"k": [1], "user": [{"id": 7}]}, "k,user.id\n1,8\n")
    assert tables.text("--on k --coalesce") == 'k,user,user.id_right\n1,"{""id"":7}",8\n'


def test_durations_and_zones_survive_inside_and_beside_them(tmp_path):
    table = nested_table(1).append_column("waits", pa.array([[timedelta(seconds=1), None]]))
    at = pa.array([{"at": 0}], pa.struct([("at", pa.timestamp("ms", "Asia/Tokyo"))]))
    pq.write_table(table.append_column("when", at), tmp_path / "a")
    ours = Tables(tmp_path, None, "k\n0\n").parquet("--on k")
    theirs = pq.read_table(tmp_path / "a")
    assert ours.schema.types == theirs.schema.types
    assert ours.to_pylist() == theirs.to_pylist()
    assert pl.read_parquet(tmp_path / "o.parquet").equals(pl.read_parquet(tmp_path / "a"))


def test_other_shapes_in_two_parts_are_only_for_text(tmp_path):
    tables = Tables(tmp_path, [{"k": [1], "v": [[1]]}, {"k": [2], "v": [["a"]]}], "k\n1\n2\n")
    assert tables.text("--on k") == 'k,v\n1,[1]\n2,"[""a""]"\n'
    assert "write text instead" in tables.error("--on k -o o.parquet")


def test_nesting_beyond_the_limit_is_refused(tmp_path):
    value = 1
    for _ in range(60):
        value = [value]
    pq.write_table(pa.table({"k": [1], "v": [value]}), tmp_path / "a", store_schema=False)
    assert "beyond the limit of 100 levels" in Tables(tmp_path, None, "k\n1\n").error("--on k")
