"""Every format and every sort of output gives on a cluster what it gives locally."""

import gzip
import json
import random
import struct

from clusters import (
    HADOOP_IN_ONE_JVM,
    HADOOP_ON_S3,
    LOCAL,
    OLDEST_SPARK,
    SPARK,
    SPARK_ON_S3,
    YARN,
    call,
)
from comparing import (
    BUILD,
    DATA,
    FORMATS,
    MRJOIN,
    cases,
    compare_tables,
    log_of,
    on,
    parts_of,
    table,
)


def as_text(path):
    """The header and the sorted rows of a table in any form, by a join that drops none."""
    nothing = path.with_name("nothing.csv")
    nothing.write_text("k\n")
    options = ("-q", "--on=k", "--how=left-anti", "--memory=64M")
    header, *rows = call(MRJOIN, *options, path, nothing).stdout.splitlines()
    nothing.unlink()
    return [header, *sorted(rows)]


def store(source, *options):
    """Converts a table of text, whose key is k."""
    nothing = source.with_name("nothing.csv")
    nothing.write_text("k\n")
    call(MRJOIN, "-q", "--on=k", "--how=left-anti", source, nothing, *options)
    nothing.unlink()


def make_tables(folder):
    """Writes "left" as partitioned Parquet, and "right.csv", which lacks some of its keys."""
    pick = random.Random(1)
    days = ("mon", "a/b:c", "", "é")
    rows = (f"{pick.randrange(4000)},{pick.choice(days)},{n:030}\n" for n in range(9000))
    (folder / "left.csv").write_text("k,day,v\n" + "".join(rows))
    options = ("--output-format=parquet", "--partition-by=day", "--output-dir", folder / "left")
    store(folder / "left.csv", *options)
    rows = (f"{key},w{key % 3}\n" for key in range(1000, 5000, 2))
    (folder / "right.csv").write_text("k,w\n" + "".join(rows))


def run_both(engine, folder, command):
    """Runs `command(prefix)` both ways. The prefixes of the outputs are "local" and "remote"."""
    engine.upload(folder)
    remote = engine.run([*command(folder / "remote"), f"--engine-log={log_of(folder)}"])
    files = {path: path.read_bytes() for path in folder.glob("remote*") if path.is_file()}
    engine.download(folder)
    for path, content in files.items():  # these are on this machine, whatever the engine's store
        path.write_bytes(content)
    assert not list(folder.glob("remote*/.*")) + list(folder.glob("remote*/mrjoin*"))
    return LOCAL.run(command(folder / "local")), remote


@on(HADOOP_IN_ONE_JVM, SPARK_ON_S3, slow=[YARN, SPARK, OLDEST_SPARK, HADOOP_ON_S3])
def test_partitioned_parquet_in_and_out_with_further_outputs(engine, tmp_path):
    make_tables(tmp_path)
    with (tmp_path / "right.csv").open("a") as right:
        right.write("7,one,too many\n")

    def command(out):
        return [
            *(MRJOIN, "--on=k", "--split-size=100000", "--reducers=2", f"--report={out}.json"),
            *(f"--left-unmatched={out}-left.parquet", f"--right-unmatched={out}-right.csv.gz"),
            *(f"--rejects={out}-bad.csv", "--output-format=parquet", "--partition-by=w,day"),
            *("--output-dir", out, tmp_path / "left/**/*.parquet", tmp_path / "right.csv"),
        ]

    run_both(engine, tmp_path, command)
    for suffix in ("", "-left.parquet", "-right.csv.gz"):
        assert as_text(tmp_path / f"remote{suffix}") == as_text(tmp_path / f"local{suffix}")
    assert (tmp_path / "remote-bad.csv").read_text() == (tmp_path / "local-bad.csv").read_text()
    local, remote = (
        json.loads((tmp_path / f"{each}.json").read_text()) for each in ("local", "remote")
    )
    assert remote["counters"]["partitions"] == local["counters"]["partitions"] == 12
    assert [each["rows"] for each in remote["outputs"]] == [
        each["rows"] for each in local["outputs"]
    ]
    assert all(each["rows"] > 0 for each in remote["outputs"])


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
@cases("how", "left", slow=["inner", "full", "left-semi"])
def test_parquet_streams_past_a_lookup_file(engine, tmp_path, how):
    make_tables(tmp_path)
    call(MRJOIN, "--on=k", "--make-lookup", tmp_path / "stored", tmp_path / "right.csv")
    command = [MRJOIN, "--on=k", f"--how={how}", "--split-size=100000", "--output-format=parquet"]
    command += [tmp_path / "left", tmp_path / "stored", "--output-dir"]
    _, remote = run_both(engine, tmp_path, lambda out: [*command, out])
    assert as_text(tmp_path / "remote") == as_text(tmp_path / "local")
    assert ("map-side" in remote.stderr) == (how != "full")
    assert how == "full" or len(parts_of(tmp_path / "remote")) == 4


@on(HADOOP_IN_ONE_JVM, slow=[SPARK_ON_S3])
def test_many_small_files_share_a_task_and_any_bytes_can_name_a_folder(engine, tmp_path):
    rows = (b"%d,M%cller\n" % (key, 0xC0 + key % 40) for key in range(400))
    (tmp_path / "text").write_bytes(b"k,name\n" + b"".join(rows))
    options = ("--output-format=parquet", "--partition-by=name", "--output-dir")
    store(tmp_path / "text", *options, tmp_path / "left")
    (tmp_path / "none").write_text("k\n")
    command = [MRJOIN, "--on=k", "--how=left-anti", tmp_path / "left", tmp_path / "none", *options]
    run_both(engine, tmp_path, lambda out: [*command, out])
    assert as_text(tmp_path / "remote") == as_text(tmp_path / "text")
    names = sorted(path.relative_to(tmp_path) for path in tmp_path.glob("remote/*/*"))
    assert [str(name) for name in names] == [
        f"remote/name=M%{byte:X}ller/part-m-00000.parquet" for byte in range(0xC0, 0xC0 + 40)
    ]


@on(slow=[YARN])
def test_a_static_build_brings_its_codecs(engine, tmp_path, tmp_path_factory):
    make_tables(tmp_path)
    root, binary = DATA.parents[1], tmp_path_factory.mktemp("static") / "mrjoin"
    macros = [f"-DMRJOIN_{name}" for name in ("COMPILED", "WITH_SNAPPY", "WITH_ZSTD", "WITH_ZLIB")]
    sources = [*root.glob("examples/cli/*.cpp"), BUILD / "libmrjoin_engine.a"]
    build = ["g++", "-std=c++20", "-static", f"-I{root}/include", *macros, *sources]
    call(*build, "-lsnappy", "-lzstd", "-lz", "-o", binary)
    assert "no dynamic section" in call("readelf", "--dynamic", binary).stdout
    command = [binary, "--on=k", "--output-format=parquet", "--compress=zstd", tmp_path / "left"]
    run_both(engine, tmp_path, lambda out: [*command, tmp_path / "right.csv", "--output-dir", out])
    assert as_text(tmp_path / "remote") == as_text(tmp_path / "local")


@on(HADOOP_IN_ONE_JVM, slow=[SPARK])
def test_parts_with_other_columns_and_an_input_with_no_data(engine, tmp_path):
    (tmp_path / "left/day=1").mkdir(parents=True)
    (tmp_path / "left/day=1/a").write_bytes(table(2000, 90, 1))
    (tmp_path / "left/b.gz").write_bytes(gzip.compress(b"extra,k\nyes,1\xfe\n"))
    (tmp_path / "right").mkdir()
    (tmp_path / "right/_SUCCESS").touch()
    _, parts = compare_tables(engine, tmp_path, "left", "right", "--union-columns", "--how=left")
    assert parts[0].startswith(b"extra,k,v,padding,day\n")


def make_sales(folder):
    pick = random.Random(1)
    sales = [(pick.randrange(500), n) for n in range(12_000)]
    (folder / "raw").write_bytes(b"".join(struct.pack("<qq", *sale) for sale in sales))
    (folder / "lines").write_text("".join(f"{key:09}\n" for key, _ in sales))
    lines = (json.dumps({"k": key, "amount": 9000 - n}) + "\n" for key, n in sales[:3000])
    (folder / "json").write_text("".join(lines))
    (folder / "text").write_text("k,amount\n" + "".join(f"{k},{n}\n" for k, n in sales))
    store(folder / "text", "--output-format=parquet", "-o", folder / "parquet")
    (folder / "text").write_text("k,name\n" + "".join(f"{k},n{k}\n" for k in range(0, 500, 2)))
    call(FORMATS, "store", folder / "text", folder / "names")


@on(HADOOP_IN_ONE_JVM, slow=[YARN, SPARK, SPARK_ON_S3])
def test_a_pipeline_of_five_formats_with_four_outputs(engine, tmp_path):
    make_sales(tmp_path)
    local, remote = run_both(engine, tmp_path, lambda out: [FORMATS, "sales", tmp_path, out])
    assert remote.stdout == local.stdout == "42000 0 " + local.stdout.split(maxsplit=2)[2]
    assert as_text(tmp_path / "remote") == as_text(tmp_path / "local")
    assert as_text(tmp_path / "remote-none") == ["k,amount"]
    # These two keep the order of the inputs.
    assert (tmp_path / "remote.csv").read_text() == (tmp_path / "local.csv").read_text()
    assert b"".join(parts_of(tmp_path / "remote-all")) == b"".join(parts_of(tmp_path / "local-all"))


@on(HADOOP_IN_ONE_JVM, slow=[SPARK_ON_S3])
def test_a_failure_leaves_none_of_the_outputs(engine, tmp_path):
    make_sales(tmp_path)
    with (tmp_path / "raw").open("ab") as raw:
        raw.write(b"cut")
    before = sorted(tmp_path.iterdir())
    engine.upload(tmp_path)
    for pipeline, words in (("sales", "raw: it is cut short"), ("misspelt", "amuont")):
        failed = engine.run([FORMATS, pipeline, tmp_path, tmp_path / "out"], check=False)
        assert words in failed.stderr.splitlines()[-1]
        assert sorted(tmp_path.iterdir()) == before
    engine.download(tmp_path)
    assert sorted(tmp_path.iterdir()) == before
