"""The command's as-of and range joins, beside DuckDB's and beside exact fractions."""

import csv
import io
import os
import random
import subprocess
from datetime import UTC, datetime, timedelta, timezone
from fractions import Fraction
from pathlib import Path

import duckdb
import pytest

MRJOIN = Path(os.environ["MRJOIN_BUILD"]) / "mrjoin"
WAYS = pytest.mark.parametrize(
    "way", ["--strategy map-side", "--memory 1M --threads 3", "--strategy reduce-side --threads 2"]
)


def write(path, header, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])


def mrjoin(folder, arguments):
    command = [MRJOIN, "-q", "--select=l,r", "--how=left", *arguments.split()]
    text = subprocess.run(command, cwd=folder, capture_output=True, check=True, text=True).stdout
    _, *rows = csv.reader(io.StringIO(text))
    return sorted((int(left or -1), int(right or -1)) for left, right in rows)


def by_duckdb(folder, join):
    connection = duckdb.connect(config={"asof_loop_join_threshold": 0})
    tables = {name: f"'{folder}/{name}.csv' as {name}" for name in "ab"}
    query = (
        f"select coalesce(l, -1), coalesce(r, -1) from {tables['a']} {join.format(b=tables['b'])}"
    )
    return sorted(connection.sql(query).fetchall())


def instant(pick, microseconds):
    time = datetime(1969, 12, 1, tzinfo=UTC) + timedelta(microseconds=microseconds)
    zone = timezone(timedelta(minutes=pick.choice([0, 60, -330])))
    return time.astimezone(zone).isoformat(sep=pick.choice("T "), timespec="microseconds")


def key(pick):
    return pick.choice(["hot", "hot", f"k{pick.randrange(50)}", ""])


@WAYS
@pytest.mark.parametrize(
    ("direction", "operator", "how"),
    [
        ("backward", ">=", "left"),
        ("forward", "<=", "left"),
        ("backward --strict", ">", "full"),
        ("forward --strict", "<", "right"),
    ],
)
def test_as_of_is_duckdbs(tmp_path, way, direction, operator, how):
    pick = random.Random(1)
    # DuckDB takes any of several right rows of one time.
    times = pick.sample(range(2 * 10**15), 30_000) + [10**15 * 2 + n * 10**4 for n in range(99)]
    write(
        tmp_path / "b.csv", "k,t,r", [(key(pick), instant(pick, t), n) for n, t in enumerate(times)]
    )
    near = [pick.choice(times) + pick.randrange(-1, 2) for _ in range(20_000)]
    write(
        tmp_path / "a.csv", "k,t,l", [(key(pick), instant(pick, t), n) for n, t in enumerate(near)]
    )
    expected = by_duckdb(tmp_path, f"asof {how} join {{b}} on a.k = b.k and a.t {operator} b.t")
    assert (
        mrjoin(tmp_path, f"--on k --asof t --direction {direction} --how {how} {way} a.csv b.csv")
        == expected
    )


@WAYS
def test_between_is_duckdbs(tmp_path, way):
    pick = random.Random(2)
    lows = [pick.randrange(-50_000, 50_000) for _ in range(20_000)]
    spans = [(low / 4, (low + pick.choice([-1, 0, 3, 9, 200])) / 4) for low in lows]
    write(tmp_path / "b.csv", "lo,hi,r", [(*span, n) for n, span in enumerate(spans)])
    write(
        tmp_path / "a.csv", "x,l", [(pick.randrange(-50_000, 50_000) / 4, n) for n in range(5000)]
    )
    expected = by_duckdb(tmp_path, "left join {b} on x between lo and hi")
    assert mrjoin(tmp_path, f"--between x,lo,hi {way} a.csv b.csv") == expected


@WAYS
@pytest.mark.parametrize(("how", "below"), [("full", "<="), ("right --half-open", "<")])
def test_overlap_is_duckdbs(tmp_path, way, how, below):
    pick = random.Random(3)
    for name, header, rows in (("a", "k,p,q,l", 5000), ("b", "k,lo,hi,r", 20_000)):
        lows = [pick.randrange(200_000) for _ in range(rows)]
        spans = [(key(pick), low, low + pick.choice([-1, 0, 1, 9, 200])) for low in lows]
        write(tmp_path / f"{name}.csv", header, [(*span, n) for n, span in enumerate(spans)])
    meet = " and ".join(f"{low} {below} {high}" for low in ("p", "lo") for high in ("q", "hi"))
    expected = by_duckdb(tmp_path, f"{how.split()[0]} join {{b}} on a.k = b.k and {meet}")
    assert mrjoin(tmp_path, f"--on k --overlap p,q,lo,hi --how {how} {way} a.csv b.csv") == expected


def test_parquet_gives_the_same_rows(tmp_path):
    write(tmp_path / "a.csv", "t,l", [("2024-03-01", 0), ("", 1), ("2024-01-01", 2)])
    write(tmp_path / "b.csv", "t,r", [("2024-02-29 23:00:00", 0), ("2024-03-01 00:00:01", 1)])
    for name in "ab":
        duckdb.read_csv(tmp_path / f"{name}.csv").write_parquet(str(tmp_path / name))
    assert mrjoin(tmp_path, "--asof t --within 1h a b") == [(0, 0), (1, -1), (2, -1)]


@WAYS
@pytest.mark.parametrize("within", ["0", "0.1", "1e-25", "1e18"])
def test_numbers_compare_exactly(tmp_path, way, within):
    pick = random.Random(within)

    def number():
        whole = pick.choice(["0", "00", "1", "999999999999999", "1000000000000000", "9" * 20])
        fraction = pick.choice(["", ".0", ".1", ".2", ".3", "." + "0" * 24 + "1", "." + "9" * 25])
        return pick.choice(["", "-", "+"]) + whole + fraction + pick.choice(["", "", "e1", "E-3"])

    left, right = ([number() for _ in range(rows)] for rows in (300, 150))
    write(tmp_path / "a", "t,l", [(text, n) for n, text in enumerate(left)])
    write(tmp_path / "b", "t,r", [(text, n) for n, text in enumerate(right)])
    others = [Fraction(text) for text in right]

    def nearest(point):
        distance, _, row = min((abs(x - point), x, -n) for n, x in enumerate(others))
        return -row if distance <= Fraction(within) else -1

    expected = [(n, nearest(Fraction(text))) for n, text in enumerate(left)]
    assert mrjoin(tmp_path, f"--asof t --direction nearest --within {within} {way} a b") == expected
