"""Makes inputs, and compares a run on an engine with a local one."""

import json
import os
import random
import struct
from pathlib import Path

import pytest

from clusters import (
    HADOOP_IN_ONE_JVM,
    HADOOP_ON_S3,
    LOCAL,
    OLDEST_SPARK,
    SPARK,
    SPARK_ON_S3,
    SPARK_ON_YARN,
    YARN,
    call,
)

BUILD = Path(os.environ["MRJOIN_BUILD"])
MRJOIN = BUILD / "mrjoin"
PIPELINES = BUILD / "tests/cluster_pipelines"
FORMATS = BUILD / "tests/cluster_formats"
DATA = Path(__file__).resolve().parents[2] / "examples/data"
NAMES = {
    YARN: "yarn",
    HADOOP_IN_ONE_JVM: "hadoop",
    SPARK: "spark",
    OLDEST_SPARK: "spark3",
    SPARK_ON_YARN: "spark-on-yarn",
    HADOOP_ON_S3: "hadoop-on-s3",
    SPARK_ON_S3: "spark-on-s3",
}


def on(*engines, slow=()):
    cases = [pytest.param(each, id=NAMES[each]) for each in engines]
    cases += [pytest.param(each, id=NAMES[each], marks=pytest.mark.slow) for each in slow]
    return pytest.mark.parametrize("engine", cases, indirect=True)


def cases(name, *quick, slow):
    marked = [pytest.param(each, marks=pytest.mark.slow) for each in slow]
    return pytest.mark.parametrize(name, [*quick, *marked])


def table(rows, keys, seed, values=(b"plain",), last=b""):
    """Some 40 bytes a row, with null keys, blank lines and every kind of line end."""
    pick = random.Random(seed)
    lines = [b"\xef\xbb\xbfk,v,padding\r\n"]
    for _ in range(rows):
        key = b"" if pick.random() < 0.02 else b"%d\xfe" % pick.randrange(keys)
        end = pick.choice([b"\n"] * 20 + [b"\r\n", b"\r", b"\n\n"])
        lines.append(b"%s,%s,%s%s" % (key, pick.choice(values), b"." * 25, end))
    return b"".join(lines) + last


def snappy(text):
    """In Hadoop's frame, as one literal."""
    size = len(text)
    block = bytes([size & 127 | 128, size >> 7, 61 << 2]) + struct.pack("<H", size - 1) + text
    return struct.pack(">II", size, len(block)) + block


def parts_of(folder):
    assert (folder / "_SUCCESS").exists()
    names = sorted(name for name in os.listdir(folder) if name[0] not in "._")  # noqa: PTH208
    assert all(name.startswith(("part-m-", "part-r-")) for name in names)
    assert len(list(folder.iterdir())) == len(names) + 1
    return [(folder / name).read_bytes() for name in names]


def rows_of(parts, header):
    """The sorted lines. With a header, each part must start with the same one."""
    first = parts[0].partition(b"\n")[0] + b"\n" if header else b""
    assert all(part.startswith(first) for part in parts)
    return [first, *sorted(b"".join(part[len(first) :] for part in parts).split(b"\n"))]


def log_of(folder):
    return folder.with_name(folder.name + ".log")


def compare(engine, folder, command, header=False, options=()):
    """Runs `command(output)` locally and on the engine. Returns both runs, and its parts."""
    expected = folder.with_name(folder.name + "-local")
    local = LOCAL.run(command(expected))
    before = os.listdir(folder)  # noqa: PTH208
    engine.upload(folder)
    flags = [f"--engine-log={log_of(folder)}", *(f"--engine-option={each}" for each in options)]
    remote = engine.run([*command(folder / "out put"), *flags])
    engine.download(folder)
    parts = parts_of(folder / "out put")
    assert rows_of(parts, header) == rows_of(parts_of(expected), header)
    assert sorted(os.listdir(folder)) == sorted({*before, "out put"})  # noqa: PTH208
    return local, remote, parts


def compare_tables(engine, folder, left, right, *options):
    """Returns the engine's report, and its parts."""

    def command(output):
        report = folder.parent / f"{output.name}.json"
        return [
            *(MRJOIN, "--on=k", "--reducers=2", "--split-size=40000", f"--report={report}"),
            *(*options, "--output-dir", output, folder / left, folder / right),
        ]

    _, _, parts = compare(engine, folder, command, header=True)
    local, remote = (
        json.loads((folder.parent / f"{name}.json").read_text())
        for name in (folder.name + "-local", "out put")
    )
    assert remote["rows_out"] == local["rows_out"] > 0
    for side in ("left", "right"):
        del remote[side]["unmatched_samples"]
        for name, count in remote[side].items():
            assert count == local[side][name] or (
                count is None
                and (remote["strategy"] == "map-side" or "hot_keys" in remote["counters"])
            )
    return remote, parts


def count_rows(engine, folder, *options):
    """Of the files "left" and "right", by key. Returns the engine's log."""
    local, remote, _ = compare(
        engine,
        folder,
        lambda out: [PIPELINES, "count", folder / "left", folder / "right", out],
        options=options,
    )
    assert remote.stdout.split() == local.stdout.split()[-3:]
    return log_of(folder).read_text()


def is_running(pattern):
    return call("pgrep", "-f", pattern, check=False).returncode == 0
