"""In the command, a null is not an empty string, whichever formats it passes through."""

import duckdb
import pyarrow as pa
import pytest
from tables import Tables, place

KEYS = {"k": ["", None, "NULL", "\\N", "\0", "NA"], "n": range(6)}
STRATEGIES = pytest.mark.parametrize("strategy", ["map-side", "reduce-side", "semi-join"])


@STRATEGIES
@pytest.mark.parametrize(
    ("right", "options", "matched"),
    [
        (KEYS, "", [0, 2, 3, 4, 5]),
        (KEYS, "--nulls-equal", [0, 1, 2, 3, 4, 5]),
        (KEYS, "--null NA", [0, 2, 3, 4]),
        (KEYS, "--on k,n", [0, 2, 3, 4, 5]),
        ({"k": [""]}, "--nulls-equal", [0]),
        ({"k": [" "]}, "--trim", [0]),
        ({"k": [""]}, "--ignore-case", [0]),
        ({"k": pa.array([None], pa.string())}, "--nulls-equal", [1]),
        ({"k": pa.nulls(1)}, "--nulls-equal", [1]),
        ('k,v\n,1\n"",2\n\\N,3\n', "", []),
        ('k,v\n"",2\n', "--nulls-equal", [1]),
        ("k,v\n\\N,3\n", "--nulls-equal", [1]),
    ],
)
def test_which_keys_are_null(tmp_path, strategy, right, options, matched):
    tables = Tables(tmp_path, KEYS, right)
    options = f"{'' if '--on' in options else '--on k'} {options} --strategy {strategy} --select n"
    assert tables.text(options).split()[1:] == [str(n) for n in matched]
    assert tables.parquet(options)["n"].to_pylist() == matched


@STRATEGIES
def test_an_empty_key_stays_one_in_a_full_join_and_in_a_chain(tmp_path, strategy):
    tables = Tables(tmp_path, {"k": ["x"], "n": [1]}, {"k": ["", None], "m": [2, 3]})
    full = f"--on k --how full --strategy {strategy}"
    assert tables.text(full) == 'k,n,m\nx,1,\n"",,2\n,,3\n'
    assert tables.parquet(full)["k"].to_pylist() == ["x", "", None]
    assert tables.text(full + " --then b --how inner") == 'k,n,m,m_right\n"",,2,2\n'


def test_empty_strings_and_nulls_pass_through_csv_and_back(tmp_path):
    table = {"s": ["", None, "a,b", "", "NULL"], "k": list("12345"), "t": [None, "", "", "", "x"]}
    text = Tables(tmp_path, table, "k\n1\n2\n3\n4\n5\n").text("--on k")
    assert text.startswith('s,k,t\n"",1,\n,2,""\n"a,b",3,""\n"",4,""\n')
    tables = Tables(tmp_path, text, None)
    assert tables.parquet("--on k").to_pydict() == table
    theirs = duckdb.read_csv(tmp_path / "a", all_varchar=True, allow_quoted_nulls=False)
    assert theirs.fetchall() == list(zip(*table.values(), strict=True))


@pytest.mark.parametrize(
    ("left", "options", "expected"),
    [
        ({"k": [1, 2, 3], "s": ["", None, "NA"]}, "", ["", "r", "NA"]),
        ({"k": [1, 2, 3], "s": ["", None, "NA"]}, "--null NA", ["", "r", "r"]),
        ('k,s\n1,""\n2,\n3,NA\n', "", ["", "r", "NA"]),
        ('k,s\n1,""\n2,\\N\n3,NA\n', "--null NA", ["", "r", "r"]),
    ],
)
def test_coalesce_fills_only_nulls(tmp_path, left, options, expected):
    tables = Tables(tmp_path, left, {"k": [1, 2, 3], "s": ["r"] * 3})
    options += " --on k --coalesce --select s"
    assert tables.parquet(options)["s"].to_pylist() == expected
    assert tables.text(options).split()[1:] == [text or '""' for text in expected]


def test_a_named_null_of_text_is_a_null_in_parquet(tmp_path):
    tables = Tables(tmp_path, "k,s\n1,NA\nNA,NAN\n", {"k": [1]})
    assert tables.parquet("--on k --how left --null NA").to_pydict() == {
        "k": ["1", None],
        "s": [None, "NAN"],
    }
    assert tables.parquet("--on k --how left")["s"].to_pylist() == ["NA", "NAN"]


def test_a_range_with_no_ends_is_null(tmp_path):
    ranges = {"low": [None, None, 5], "high": [None, 9, None], "n": [0, 1, 2]}
    tables = Tables(tmp_path, {"x": [7, None]}, ranges)
    assert tables.parquet("--between x,low,high")["n"].to_pylist() == [1, 2]


def test_a_part_with_only_nulls_or_no_rows_takes_the_type_of_the_others(tmp_path):
    place(tmp_path / "a", [{"k": pa.nulls(1)}, {"k": pa.nulls(0)}, {"k": [7.0]}])
    tables = Tables(tmp_path, None, "k,v\n7.00,x\n")
    assert tables.parquet("--on k --how left") == pa.table({"k": [None, 7.0], "v": [None, "x"]})


def test_a_text_null_that_would_pair_with_a_string_is_refused(tmp_path):
    tables = Tables(tmp_path, "k,n\nNULL,1\n", {"k": ["NULL"]})
    assert "--null NULL" in tables.error("--on k")
    assert tables.text("--on k --null NULL") == "k,n\n"
    assert tables.text("--on k --null=") == "k,n\nNULL,1\n"


def test_a_named_null_in_parquet_is_written_as_a_null(tmp_path):
    tables = Tables(tmp_path, {"k": [1, 2], "s": ["NA", "x"]}, {"k": [1, 2], "n": [7, -1]})
    expected = {"k": [1, 2], "s": [None, "x"], "n": [7, None]}
    assert tables.parquet("--on k --null NA --null=-1").to_pydict() == expected
