"""Keys with a type compare by value, and columns of two types widen to one that holds both."""

import csv
import io
import random
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from math import inf, nan
from uuid import UUID

import duckdb
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest
from tables import Tables, decimals

DAY = date(2031, 5, 6)
MIDNIGHT = datetime(2031, 5, 6)
NOON = datetime(2031, 5, 6, 12)
INSTANT = NOON.replace(tzinfo=UTC)
ID = UUID(int=0xABCDEF << 100)
IDS = pa.array([ID.bytes, bytes(16)], pa.uuid())


def side(keys, number):
    """A tuple is the fields of a CSV file, and anything else a column of Parquet."""
    if not isinstance(keys, tuple):
        return {"k": keys, number: range(len(keys))}
    text = io.StringIO()
    csv.writer(text).writerows([("k", number), *((key, n) for n, key in enumerate(keys))])
    return text.getvalue()


def keyed(folder, left, right):
    return Tables(folder, side(left, "l"), side(right, "r"))


def pairs(tables, options):
    lines = tables.text(options + " --select l,r").split()[1:]
    return sorted(tuple(map(int, line.split(","))) for line in lines)


# The left keys and the right ones. Just the first so many are equal, each to that in its place.
EQUAL = {
    "scales": (decimals(9, 2, "1.50", "1.25"), decimals(5, 1, "1.5", "1.2"), 1),
    "decimal and integer": (decimals(38, 10, "700", "0", "7.5"), [700, 0, 7], 2),
    "decimal and double": (decimals(38, 20, "0.1", "0.30000000000000001"), [0.1, 0.3], 1),
    "double and integer": ([1e15, 2e16, -0.0, 0.5], [10**15, 2 * 10**16, 0, 1], 3),
    "beyond doubles": ([2**53, 2**53 + 1], [2.0**53], 1),
    "signs": (pa.array([1, 2**64 - 1], pa.uint64()), [1, -1], 1),
    "special doubles": ([0.0, inf, -inf, nan], [-0.0, inf, -inf, nan], 4),
    "widths of floats": (pa.array([0.1, 1e10, 0.3], pa.float32()), [0.1, 1e10, 0.1 + 0.2], 2),
    "double and text": ([3.0, 3.5, 1e-7, 1e22, 0.1], ("3.0", "3.50", "1e-07", "1E22", "0.11"), 4),
    "integer and text": ([7, 8, 0, 9, 10], ("7.0", "+008", "-0", "nine", "0x0a"), 3),
    "integer and string": ([7, 8], ["007", ""], 1),
    "strings are bytes": (["7", "007", "1.0"], ("7", "07", "1"), 1),
    "bool": ([True, False], ("True", "FALSE", "maybe"), 2),
    "bool and digits": ([True, False], ("1", "0", "2"), 2),
    "uuid": (IDS, (str(ID).upper(), "0"), 1),
    "uuid and digits": (IDS, [ID.hex], 1),
    "date and midnight": ([DAY, date(2031, 5, 7)], [MIDNIGHT, datetime(2031, 5, 7, 0, 0, 1)], 1),
    "units": (
        pa.array([1, 2], pa.timestamp("ms")),
        pa.array([10**6, 2 * 10**6 + 1], pa.timestamp("ns")),
        1,
    ),
    "as pandas writes": ([NOON, MIDNIGHT], ("2031-05-06 12:00:00", "2031-05-06"), 2),
    "offsets": ([INSTANT], ("2031-05-06 14:00:00+02:00", "2031-05-06 12:00:00+02:00"), 1),
    "zones": ([INSTANT], pa.array([INSTANT], pa.timestamp("ms", "Asia/Tokyo")), 1),
    "times of day": ([time(9, 30), time(0)], ("09:30:00.000", "24:00:00"), 1),
    "durations": (pa.array([2, 3], pa.duration("s")), pa.array([2000, 3], pa.duration("ms")), 1),
    "durations as pandas writes": (
        [timedelta(hours=1), timedelta(days=2, seconds=1.5)],
        ("0 days 01:00:00", "2 days 00:00:01.500000"),
        2,
    ),
}


@pytest.mark.parametrize("name", EQUAL)
def test_equal_values_match_from_either_side(tmp_path, name):
    left, right, count = EQUAL[name]
    expected = [(n, n) for n in range(count)]
    assert pairs(keyed(tmp_path, left, right), "--on k") == expected
    assert pairs(keyed(tmp_path, right, left), "--on k --strategy reduce-side") == expected


# The two sides, what the refusal says, and options under which their first rows match.
REFUSED = [
    ([7], [DAY], "--time-format", None),
    ([20310506], [DAY], "--time-format", "--time-format %Y%m%d"),
    ([True], [1], "convert one", None),
    (IDS, [1], "convert one", None),
    ([time(12)], [NOON], "convert one", None),
    ([INSTANT], [NOON], "--assume-utc", "--assume-utc"),
    ([INSTANT], ("2031-05-06 12:00:00",), "--assume-utc", "--assume-utc"),
    ([NOON], ("2031-05-06T13:00:00+01:00",), "--assume-utc", "--assume-utc"),
    ([DAY], ("06/05/2031",), "time-format", "--right-time-format %d/%m/%Y"),
    ([DAY], ["06.05.2031"], "time-format", "--time-format %d.%m.%Y"),
    ([7], (" 7",), "--trim", "--trim"),
    ([1.5], ("1,5",), "decimal-comma", "--right-decimal-comma"),
]


@pytest.mark.parametrize(("left", "right", "cause", "remedy"), REFUSED)
def test_a_refusal_names_a_remedy_that_works(tmp_path, left, right, cause, remedy):
    tables = keyed(tmp_path, left, right)
    assert cause in tables.error("--on k")
    if remedy:
        assert pairs(tables, "--on k " + remedy) == [(0, 0)]


def test_int96_is_an_instant(tmp_path):
    options = {"use_deprecated_int96_timestamps": True, "store_schema": False}
    pq.write_table(pa.table(side([NOON], "l")), tmp_path / "a", **options)
    joined = Tables(tmp_path, None, side([INSTANT], "r")).parquet("--on k")
    assert joined["k"] == pq.read_table(tmp_path / "a")["k"]
    tables = Tables(tmp_path, None, side([NOON], "r"))
    assert "--assume-utc" in tables.error("--on k")
    assert pairs(tables, "--on k --assume-utc") == [(0, 0)]


PEER_VALUES = {
    "double": "[0.1, 3, -1e-9, 1e21, 1/3, 'inf', 'nan']::double[]",
    "float": "[0.1, 16777216, 1e20, 1/3]::float[]",
    "decimal": "[0, -0.5, 100]::decimal(30, 8)[]",
    "bool": "[true, false]",
    "date": "['0001-01-01', '2031-05-06', '9999-12-31']::date[]",
    "time": "['00:00:00', '09:30:00.25']::time[]",
    "timestamp": "['1969-12-31 23:59:59.5', '2031-05-06', '9999-12-31 01:02:03']::timestamp[]",
    "nanoseconds": "['2031-05-06 01:02:03.000000001', '2031-05-06 01:02:03']::timestamp_ns[]",
    "instant": "['2031-05-06 12:00:00.001+00', '2031-01-06 00:00:00+00']::timestamptz[]",
}


@pytest.mark.parametrize("writer", ["duckdb", "polars", "pyarrow"])
@pytest.mark.parametrize("name", PEER_VALUES)
def test_a_column_matches_the_csv_that_others_write_of_it(tmp_path, name, writer):
    connection = duckdb.connect()
    connection.sql("set timezone = 'Asia/Kolkata'")
    query = f"select unnest(v) as k, unnest(range(len(v))) as l from (select {PEER_VALUES[name]} v)"
    connection.sql(query).write_parquet(str(tmp_path / "a"))
    table = pq.read_table(tmp_path / "a").rename_columns(["k", "r"])
    if writer == "duckdb":
        connection.from_arrow(table).write_csv(str(tmp_path / "b"))
    elif writer == "polars":
        pl.DataFrame(table).write_csv(tmp_path / "b")
    else:
        pyarrow.csv.write_csv(table, tmp_path / "b")
    assert pairs(Tables(tmp_path, None, None), "--on k") == [(n, n) for n in range(len(table))]


@pytest.mark.parametrize("kind", ["date", "timestamp", "timestamptz"])
def test_infinite_times_are_the_ends_of_time(tmp_path, kind):
    times = f"['-infinity', '2031-05-06 00:00:00+00', 'infinity']::{kind}[]"
    ends = duckdb.sql(f"select unnest({times}) as k, unnest([0, 1, 2]) as l")
    ends.write_parquet(str(tmp_path / "a"))
    tables = Tables(tmp_path, None, side(("-Infinity", "9999-12-31", "inf"), "r"))
    assert tables.text("--on k --assume-utc") == "k,l,r\n-infinity,0,0\ninfinity,2,2\n"
    assert pairs(tables, "--asof k --direction forward --assume-utc") == [(0, 0), (1, 1), (2, 2)]


def test_the_end_of_a_day_is_not_its_start(tmp_path):
    duckdb.sql("select time '24:00:00' as k").write_parquet(str(tmp_path / "a"))
    assert Tables(tmp_path, None, "k,r\n00:00:00,0\n24:00:00,1\n").text("--on k") == (
        "k,r\n24:00:00,1\n"
    )


@pytest.mark.parametrize("kind", [pa.time64("ns"), pa.duration("ns"), pa.timestamp("ns")])
@pytest.mark.parametrize(
    ("within", "matched"), [("0ns", 1), ("999ns", 2), ("1us", 3), ("1.001us", 4)]
)
def test_as_of_measures_nanoseconds(tmp_path, kind, within, matched):
    tables = keyed(
        tmp_path, pa.array([5000, 5999, 6000, 6001, 4999], kind), pa.array([5000, 9000], kind)
    )
    assert pairs(tables, "--asof k --within " + within) == [(n, 0) for n in range(matched)]


def test_as_of_reads_text_as_the_type_of_the_other_side(tmp_path):
    tables = keyed(tmp_path, [time(9, 30, 1), time(10)], ("9:30:00", "09:59:59.5", "10:00:01"))
    assert pairs(tables, "--asof k") == [(0, 0), (1, 1)]
    assert "--time-format" in keyed(tmp_path, [DAY], [7]).error("--asof k")


def typed(kind, *values):
    return pa.array(values, kind)


# Two columns, and the one that holds the values of both.
WIDENED = [
    (typed("int32", -1), [2**40], [-1, 2**40]),
    (typed("uint8", 255), typed("int8", -1), typed("int16", 255, -1)),
    (typed("uint64", 2**64 - 1), [-1], decimals(20, 0, str(2**64 - 1), "-1")),
    (typed("int32", 100_000, None), [0.5], [1e5, None, 0.5]),
    (typed("float32", 0.1), [0.2], [0.1, 0.2]),
    (typed("int8", -128), decimals(3, 2, "-0.25"), decimals(5, 2, "-128", "-0.25")),
    (decimals(4, 1, "999.5"), decimals(4, 3, "0.001"), decimals(6, 3, "999.5", "0.001")),
    ([DAY, None], [NOON], [MIDNIGHT, None, NOON]),
    (typed(pa.time32("ms"), 1), typed(pa.time64("ns"), 1), typed(pa.time64("ns"), 10**6, 1)),
    (typed("duration[s]", -1), typed("duration[us]", 1), typed("duration[us]", -(10**6), 1)),
    (typed("large_string", "a"), ["b"], ["a", "b"]),
]


@pytest.mark.parametrize(("first", "second", "both"), WIDENED)
def test_types_widen_in_a_full_join_among_parts_and_under_coalesce(tmp_path, first, second, both):
    expected = pa.table({"k": both})
    assert Tables(tmp_path, {"k": first}, {"k": second}).parquet("--on k --how full") == expected

    parts = [{"k": first}, {"k": second}]
    (tmp_path / "a").unlink()
    options = "--on k --how left-semi --nulls-equal"
    assert Tables(tmp_path, parts, {"k": both}).parquet(options) == expected

    rows = range(len(both))
    (tmp_path / "c").mkdir()
    left, right = {"n": rows[:-1], "k": first}, {"n": rows[-1:], "k": second}
    merged = Tables(tmp_path / "c", left, right).parquet("--on n --how full --coalesce")
    assert merged.select(["k"]) == expected


@pytest.mark.parametrize(
    ("first", "second", "texts"),
    [
        ([2**53 + 1], [0.5], [str(2**53 + 1), "0.5"]),
        (decimals(38, 0, "1"), decimals(38, 2, "0.25"), ["1", "0.25"]),
        ([1], ["x"], ["1", "x"]),
    ],
)
def test_with_no_exact_common_type_a_key_is_a_string_and_parts_need_text(
    tmp_path, first, second, texts
):
    full = Tables(tmp_path, {"k": first}, {"k": second}).parquet("--on k --how full")
    assert full == pa.table({"k": texts})
    (tmp_path / "a").unlink()
    tables = Tables(tmp_path, [{"n": [1], "k": first}, {"n": [1], "k": second}], {"n": [1]})
    assert "write text instead" in tables.error("--on n -o o.parquet")
    assert tables.text("--on n --select k").split() == ["k", *texts]


def test_a_key_that_is_not_written_needs_no_common_type(tmp_path):
    parts = [{"k": [1], "v": ["a"]}, {"k": [2.0], "v": ["b"]}, {"k": ["03"], "v": ["c"]}]
    joined = Tables(tmp_path, {"k": [1, 2, 3]}, parts).parquet("--on k")
    assert joined == pa.table({"k": [1, 2, 3], "v": ["a", "b", "c"]})


def test_numbers_that_may_be_dates_must_be_declared_before_they_are_measured(tmp_path):
    tables = keyed(tmp_path, [20310201], [20310131, 20310203])
    nearest = "--asof k --direction nearest "
    assert all(name in tables.error(nearest) for name in ("--time-format", "--numeric-on"))
    assert pairs(tables, nearest + "--time-format %Y%m%d") == [(0, 0)]
    assert pairs(tables, nearest + "--numeric-on k") == [(0, 1)]


def test_a_time_that_the_finer_unit_cannot_hold_is_not_wrapped(tmp_path):
    tables = Tables(tmp_path, {"k": [date.max]}, {"k": typed("timestamp[ns]", 0)})
    assert "write text instead" in tables.error("--on k --how full -o o.parquet")
    assert tables.text("--on k --how full") == "k\n9999-12-31\n1970-01-01T00:00:00\n"


def test_parts_whose_keys_have_no_common_value_are_refused(tmp_path):
    tables = Tables(tmp_path, [{"k": [7]}, {"k": [DAY]}], {"k": [7]})
    assert "other types in some parts" in tables.error("--on k")


# Types whose values DuckDB compares exactly, each with a way to make a value of a small integer.
FAMILIES = [
    [
        (pa.int16(), lambda n: n),
        (pa.uint64(), lambda n: abs(n) * 10),
        (pa.float32(), lambda n: n / 4),
        (pa.float64(), lambda n: n * -2.5),
        (pa.decimal128(9, 2), lambda n: Decimal(n) / 4),
        (pa.decimal128(30, 7), lambda n: Decimal(n) / 2),
    ],
    [
        (pa.date32(), lambda n: date(1970, 1, 1) + timedelta(n)),
        (pa.timestamp("ms"), lambda n: datetime(1970, 1, 1) + timedelta(hours=12 * n)),
        (pa.timestamp("us"), lambda n: datetime(1970, 1, 1) + timedelta(n // 2, 0, n % 2)),
    ],
]


@pytest.mark.parametrize("seed", range(40))
def test_random_keys_of_two_types_pair_as_in_duckdb(tmp_path, seed):
    pick = random.Random(seed)
    family = pick.choice(FAMILIES)

    def table(number):
        kind, make = pick.choice(family)
        keys = [None if pick.random() < 0.1 else make(pick.randint(-40, 40)) for _ in range(300)]
        texts = pick.choices(["", "a", None], k=300)
        return pa.table({"k": pa.array(keys, kind), "s": texts, number: range(300)})

    left, right = table("l"), table("r")
    tables = Tables(tmp_path, left, right)
    key = pick.choice(["k", "k,s"])
    if key == "k" and pick.random() < 0.5:
        duckdb.from_arrow(right).write_csv(str(tmp_path / "b"))
    how = pick.choice(["inner", "left", "right", "full"])
    strategy = pick.choice(["map-side", "reduce-side", "semi-join"])
    ours = tables.parquet(f"--on {key} --how {how} --strategy {strategy} --threads 2")
    query = "select l::int, r::int from "
    theirs = duckdb.sql(query + f'"left" {how} join "right" using ({key}) order by all').fetchall()
    assert duckdb.from_arrow(ours).query("o", query + "o order by all").fetchall() == theirs
