"""A program gives the same rows and counts on Hadoop and on Spark as it does locally."""

import bz2
import gzip
import os
import pty
import random
import subprocess
import zlib

import pytest

from clusters import HADOOP_IN_ONE_JVM, OLDEST_SPARK, SPARK, SPARK_ON_YARN, YARN, call
from comparing import (
    BUILD,
    DATA,
    MRJOIN,
    PIPELINES,
    cases,
    compare,
    compare_tables,
    log_of,
    on,
    parts_of,
    rows_of,
    snappy,
    table,
)


@on(YARN, SPARK, slow=[OLDEST_SPARK, SPARK_ON_YARN])
def test_awkward_bytes_names_and_options(engine, tmp_path):
    values = (b'"a,""b"""', b'"x\ry"', b"\xff\x00\t", b"\xc3\xa9", b"")
    odd = "a 'b\" ,\x01é"
    (tmp_path / odd).mkdir()
    (tmp_path / odd / "part 1%20").write_bytes(table(1500, 900, 1, values, b"7,no line end,"))
    (tmp_path / odd / "part 2").write_bytes(b"v;K;padding\nswapped;7;\n")
    (tmp_path / "right.gz").write_bytes(gzip.compress(table(300, 1200, 2, values)))
    options = ("--how=full", "--strategy=reduce-side", f"--indicator={odd}", "--null=3")
    report, parts = compare_tables(engine, tmp_path, odd, "right.gz", *options)
    assert len(parts) == 2
    assert report["left"]["blank_rows"] > 0


@on(HADOOP_IN_ONE_JVM)
def test_a_glob_finds_what_a_local_run_does(engine, tmp_path):
    names = ("_day=1/a.csv", "_day=1/_b.csv", "_old/c.csv", ".copy/d.csv", "_day=2/e.csv")
    for seed, name in enumerate(names):
        (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "in" / name).write_bytes(table(20, 9, seed))
    (tmp_path / "right").write_bytes(table(10, 9, 9))
    report, _ = compare_tables(engine, tmp_path, "in/*/*.csv", "right")
    assert report["left"]["rows"] == 60
    (tmp_path / "in/_delta_log").mkdir()
    arguments = [MRJOIN, "--on=k", "--output-dir", tmp_path / "o[ut"]
    arguments += [tmp_path / "in/_day=2", tmp_path / "right"]
    assert "a Delta table" in engine.run(arguments, check=False).stderr


@on(HADOOP_IN_ONE_JVM)
def test_a_line_feed_that_is_escaped_ends_no_split(engine, tmp_path):
    rows = (b"%d,%s\n" % (key % 9, b"line\\\n" * 400) for key in range(50))
    (tmp_path / "left").write_bytes(b"k,v\n" + b"".join(rows))
    (tmp_path / "right").write_bytes(b"k,w\n1,a\n2,b\n")
    report, _ = compare_tables(
        engine, tmp_path, "left", "right", "--escape=\\", "--escape-unquoted"
    )
    assert report["left"]["rows"] == 50


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK, OLDEST_SPARK])
def test_the_engine_unpacks_with_its_own_codecs(engine, tmp_path):
    text = table(100, 9, 1)
    (tmp_path / "left").mkdir()
    for name, pack in (("deflate", zlib.compress), ("bz2", bz2.compress), ("snappy", snappy)):
        (tmp_path / "left" / f"part.{name}").write_bytes(pack(text))
    (tmp_path / "right").write_bytes(text)
    (tmp_path / "out").mkdir()
    engine.upload(tmp_path)
    before = tmp_path.stat().st_mtime_ns
    ran = engine.run([PIPELINES, "count", tmp_path / "left", tmp_path / "right", tmp_path / "out"])
    assert ran.stdout.split()[0] == "400"
    assert ran.stderr == ""
    assert tmp_path.stat().st_mtime_ns == before  # nothing was made beside the output


@on(SPARK, slow=[HADOOP_IN_ONE_JVM, YARN, OLDEST_SPARK])
@cases("packing", "gzip", slow=["none"])
def test_sequence_files_are_written_and_split(engine, tmp_path, packing):
    pick = random.Random(1)
    lines = ["k,v", *(f"{row},{pick.randbytes(50).hex()}" for row in range(12_000))]
    (tmp_path / "lines").write_text("\n".join(lines))
    engine.upload(tmp_path)
    engine.run([PIPELINES, "--whole-files", "store", tmp_path / "lines", packing, tmp_path / "seq"])
    stored = [PIPELINES, "stored", tmp_path / "seq", "", tmp_path / "typed"]
    engine.run(stored)
    join = [MRJOIN, "--on=k", "--split-size=400000", "--how=left-semi", *[tmp_path / "seq"] * 2]
    engine.run([*join, "--strategy=reduce-side", "--output-dir", tmp_path / "text"])
    engine.download(tmp_path)
    parts = parts_of(tmp_path / "typed")
    assert len(parts) > 2
    assert b"".join(parts).decode().splitlines() == [f"{line}\t{line}" for line in lines]
    assert rows_of(parts_of(tmp_path / "text"), header=True)[2:] == sorted(
        line.encode() for line in lines[1:]
    )


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
def test_a_star_is_one_job_and_shows_its_progress(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(3000, 90, 1))
    (tmp_path / "right").write_bytes(table(50, 90, 2))
    command = [MRJOIN, "--on=k", "--split-size=40000", tmp_path / "left", tmp_path / "right"]
    command += ["--then", tmp_path / "right", "--output-dir"]
    _, _, parts = compare(engine, tmp_path, lambda out: [*command, out], header=True)
    assert len(parts) == 3
    assert engine is SPARK or log_of(tmp_path).read_text().count("Submitted job_") == 1
    terminal, its_end = pty.openpty()
    subprocess.run([*command, tmp_path / "again", *engine.flags], stderr=its_end, check=True)
    assert b"step 3" in os.read(terminal, 1 << 16)


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
def test_an_aggregation_and_its_top(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(3000, 200, 1))
    _, _, parts = compare(
        engine, tmp_path, lambda out: [PIPELINES, "top", *[tmp_path / "left"] * 2, out]
    )
    counts = [int(line.rpartition(b"\t")[2]) for line in b"".join(parts).splitlines()]
    assert len(counts) == 50
    assert counts == sorted(counts, reverse=True)


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
@cases(
    "options",
    "--asof=v --direction=nearest --within=9 --how=left --strategy=reduce-side",
    "--between=v,v,end --keep=last",
    slow=[
        "--asof=v --strategy=map-side",
        "--between=v,v,end --how=left-semi --strategy=semi-join",
        "--keep=first",
    ],
)
def test_joins_on_more_than_equality(engine, tmp_path, options):
    values = [b"%d" % value for value in range(-20, 20)]
    (tmp_path / "left").write_bytes(table(1500, 30, 1, [*values, b""]))
    pick = random.Random(2)
    rows = [
        b"%d\xfe,%s,%s,%d\n"
        % (pick.randrange(35), pick.choice(values), pick.choice([*values, b""]), n)
        for n in range(4000)
    ]
    (tmp_path / "right").write_bytes(b"k,v,end,row\n" + b"".join(rows))
    compare_tables(engine, tmp_path, "left", "right", *options.split())


@on(HADOOP_IN_ONE_JVM, SPARK)
def test_splits_with_no_line_and_an_ignored_sigchld_lose_nothing(engine, tmp_path):
    # Lines start on a cut and just after one, none starts in the third split, and the last has no
    # end.
    left = b"\xef\xbb\xbfk,v\n"
    for end in (40_000, 80_001, 160_000):
        left += b"1,".ljust(end - len(left) - 1, b".") + b"\n"
    (tmp_path / "left").write_bytes(left + b"\n2,".ljust(50_000, b"."))
    (tmp_path / "right").write_bytes(b"k,v\n1,a")
    command = [PIPELINES, *engine.flags, "count", tmp_path / "left", tmp_path / "right"]
    call("env", "--ignore-signal=CHLD", *command, tmp_path / "out")
    assert rows_of(parts_of(tmp_path / "out"), header=False) == [b"", b"", b"1\t4", b"2\t1"]


@on(HADOOP_IN_ONE_JVM, SPARK, slow=[YARN])
@cases("program", "map_side", "semi_join", slow=["reduce_side", "employees"])
def test_classic_programs(engine, tmp_path, program):
    big, small = {
        "map_side": ("big.txt", "small.txt"),
        "employees": ("employee.txt", "dept.txt"),
    }.get(program, ("big.txt", "small.seq"))
    (tmp_path / "big").mkdir()
    for part in "01":
        (tmp_path / "big" / part).write_bytes((DATA / big).read_bytes())
    (tmp_path / small).write_bytes((DATA / small).read_bytes())
    binary = BUILD / f"examples/classic_{program}"
    local, remote, _ = compare(
        engine,
        tmp_path,
        lambda out: [binary, "--reducers=2", tmp_path / "big", tmp_path / small, out],
    )
    assert remote.stdout == local.stdout


@on(SPARK, slow=[HADOOP_IN_ONE_JVM, YARN])
def test_quoted_line_breaks_across_splits(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(500, 300, 1, (b'"' + b"1,2,3\n" * 30 + b'"',)))
    (tmp_path / "right").write_bytes(table(100, 300, 2))
    report, _ = compare_tables(engine, tmp_path, "left", "right", "--how=left")
    assert report["strategy"] == "map-side"
    assert report["right"]["matched"] is None
    assert "--whole-files" in report["warnings"][0]


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK])
@cases("pipeline", "chain", "verbs", slow=["deal", "ranges", "lookups"])
def test_pipelines(engine, tmp_path, pipeline):
    (tmp_path / "left").write_bytes(table(1500, 900, 1))
    (tmp_path / "right").write_bytes(table(200, 900, 2))
    local, remote, parts = compare(
        engine,
        tmp_path,
        lambda out: [PIPELINES, pipeline, tmp_path / "left", tmp_path / "right", out],
    )
    assert remote.stdout.split() == local.stdout.split()[-3:]
    if pipeline == "ranges":
        keys = [line.split(b"\t")[0] for line in b"".join(parts).splitlines()]
        assert keys == sorted(keys)
        assert all(len(part) > 1000 for part in parts)
    if pipeline == "verbs":
        medians = [float(line.split(b"\t")[1]) for line in b"".join(parts).splitlines()]
        assert len(medians) == 70
        assert medians == sorted(medians)


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
def test_a_full_join_with_one_partner_gives_the_other_right_rows(engine, tmp_path):
    (tmp_path / "left").write_bytes(table(500, 300, 1))
    (tmp_path / "right").write_bytes(table(500, 300, 2))
    report, _ = compare_tables(engine, tmp_path, "left", "right", "--how=full", "--keep=last")
    assert report["right"]["null_keys"] > 0


@on(slow=[HADOOP_IN_ONE_JVM, SPARK])
@pytest.mark.parametrize("strategy", ["auto", "map-side", "reduce-side", "semi-join"])
@pytest.mark.parametrize("kind", ["inner", "left", "right", "full", "left-semi", "left-anti"])
def test_kinds_and_strategies(engine, tmp_path, kind, strategy):
    (tmp_path / "left").write_bytes(table(2500, 3000, 1))
    (tmp_path / "right").write_bytes(table(1200, 3000, 2))
    options = (f"--how={kind}", f"--strategy={strategy}")
    if strategy == "map-side" and kind in ("right", "full"):
        with pytest.raises(RuntimeError, match="cannot cache the right side"):
            compare_tables(engine, tmp_path, "left", "right", *options)
    else:
        compare_tables(engine, tmp_path, "left", "right", *options)


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
def test_a_validated_map_side_join_keeps_the_order_of_its_stream(engine, tmp_path):
    keys = random.Random(1).sample(range(3000), 3000)
    (tmp_path / "left").write_text("k,v\n" + "".join(f"{k},{'.' * 35}\n" for k in keys))
    (tmp_path / "right").write_text("k,w\n" + "".join(f"{k},w\n" for k in range(0, 3000, 2)))
    options = ("--strategy=map-side", "--validate=1:m")
    _, parts = compare_tables(engine, tmp_path, "left", "right", *options)
    rows = [line for part in parts for line in part.splitlines()[1:]]
    assert [int(row.split(b",")[0]) for row in rows] == [k for k in keys if k % 2 == 0]


@on(slow=[HADOOP_IN_ONE_JVM, SPARK])
def test_order_self_join_and_guards(engine, tmp_path):
    (tmp_path / "both").write_bytes(table(2500, 3000, 1))
    options = ("--how=left", "--order=left", "--strategy=reduce-side")
    _, parts = compare_tables(engine, tmp_path, "both", "both", *options)
    assert parts == parts_of(tmp_path.with_name(tmp_path.name + "-local"))
    command = [MRJOIN, "--on=k", "--output-dir", tmp_path / "none", *[tmp_path / "both"] * 2]
    for guard, words in (("--validate=m:1", "rows of the right"), ("--max-rows=9", "more than 9")):
        assert words in engine.run([*command, guard], check=False).stderr.splitlines()[-1]
        assert not (tmp_path / "none").exists()


@on(slow=[HADOOP_IN_ONE_JVM, SPARK])
def test_names_mean_what_they_do_locally(engine, tmp_path):
    for seed, name in enumerate(["in/d/0", "in/_old/0", "x[1]", "x1"]):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(table(20, 9, seed))
    (tmp_path / "in/d-1").write_bytes(b"v,padding,k\nlater,,1\xfe\n")
    (tmp_path / "out put").mkdir(mode=0o700)
    compare_tables(engine, tmp_path, "in/*", "x[1]", "--strategy=reduce-side")
    assert (tmp_path / "out put").stat().st_mode & 0o777 == 0o700
