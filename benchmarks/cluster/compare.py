"""Times mrjoin beside each engine's own join, start-up included, and checks their rows.

`benchmarks/run --sections clusters` makes the data, and runs this within tests/cluster/within.
"""

import argparse
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import duckdb

from clusters import SPARK, YARN, Engine, Word, call, hadoop_daemons

HERE = Path(__file__).resolve().parent
# With 1 GiB for an executor, Spark SQL would spill its sorts of Parquet.
ROOMY_SPARK = replace(
    SPARK, options=("--master=local-cluster[2,1,4096]", "--executor-memory=4g", *SPARK.options[1:])
)


@dataclass(frozen=True)
class Work:
    title: str
    engine: Engine
    key: str
    tables: tuple[str, str]
    options: tuple[str, ...]


CSV = ("sparse_left.csv", "sparse_right.csv")
SHUFFLED = ("--strategy=reduce-side", "--reducers=2")
PARQUET = "--output-format=parquet"
WORKS = {
    "hadoop": Work("CSV on Hadoop", YARN, "id3", CSV, SHUFFLED),
    "spark": Work("CSV on Spark", SPARK, "id3", CSV, SHUFFLED),
    "small": Work(
        "Parquet, small side", ROOMY_SPARK, "id2", ("x.parts", "medium.parts"), (PARQUET,)
    ),
    "big": Work(
        "Parquet, two big sides",
        ROOMY_SPARK,
        "id3",
        ("x.parts", "big.parts"),
        (PARQUET, "--reducers=4"),
    ),
}


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float


def busy_seconds() -> float:
    """Of the whole machine, since the engine's daemons start the tasks and move their data."""
    user, nice, system, _, _, *interrupts = map(int, Path("/proc/stat").read_text().split()[1:8])
    return (user + nice + system + sum(interrupts)) / os.sysconf("SC_CLK_TCK")


def timed(command: list[Word]) -> Cost:
    wall, cpu = time.perf_counter(), busy_seconds()
    call(*command)
    return Cost(time.perf_counter() - wall, busy_seconds() - cpu)


def take_rows(engine: Engine, output: Path) -> tuple[int, int]:
    """How many there are, and a checksum that ignores their order."""
    if engine.store:
        call("hadoop", "fs", "-get", output, output)
        call("hadoop", "fs", "-rm", "-r", output)
    rows = checksum = 0
    if any(output.glob("*.parquet")):
        parts = duckdb.read_parquet(f"{output}/*.parquet")
        summary = parts.aggregate(f"count(*), sum(hash({', '.join(sorted(parts.columns))}))")
        rows, checksum = summary.fetchall()[0]
    else:
        for part in output.glob("part-*"):
            with part.open("rb") as lines:
                for line in lines:
                    if not line.startswith(b"id1,"):
                        rows += 1
                        checksum += zlib.crc32(line)
    shutil.rmtree(output)
    return rows, checksum


def peers_of(work: Work, comet: str, folder: Path) -> dict[str, list[Word]]:
    """Their commands, which lack the inputs and the output."""
    if work.engine is YARN:
        jars = os.environ["HADOOP_JARS"] + "/*"
        classes = folder / "classes"
        call("javac", "-proc:none", "-cp", jars, "-d", classes, HERE / "ReduceSideJoin.java")
        call("jar", "cf", folder / "join.jar", "-C", classes, ".")
        return {"Java": ["hadoop", "jar", folder / "join.jar", "ReduceSideJoin"]}
    submit: list[Word] = ["spark-submit", *work.engine.options]
    script: list[Word] = [HERE / "spark_sql_join.py", work.key]
    if PARQUET not in work.options:
        return {"Spark SQL": [*submit, *script]}
    settings = (
        f"driver.extraClassPath={comet}",
        f"executor.extraClassPath={comet}",
        "plugins=org.apache.spark.CometPlugin",
        "shuffle.manager=org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
        "memory.offHeap.enabled=true",
        "memory.offHeap.size=4g",
    )
    with_comet = [*submit, *(f"--conf=spark.{each}" for each in settings), *script]
    return {"Spark SQL": [*submit, *script], "Comet": with_comet}


def compare(
    work: Work, commands: dict[str, list[Word]], output: Path, repeat: int
) -> dict[str, Cost]:
    """The medians of the commands, which take turns."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    results = set()
    for _ in range(repeat):
        for name, command in commands.items():
            costs[name].append(timed([*command, output]))
            print(work.title, name, costs[name][-1], file=sys.stderr, flush=True)
            results.add(take_rows(work.engine, output))
    if len(results) != 1 or (0, 0) in results:
        sys.exit(f"the rows of {work.title} differ: {results}")
    return {
        name: Cost(
            statistics.median(run.wall for run in runs), statistics.median(run.cpu for run in runs)
        )
        for name, runs in costs.items()
    }


def table_rows(title: str, sizes: list[float], costs: list[dict[str, Cost]]) -> Iterator[str]:
    more = sizes[-1] - sizes[0]
    slopes = {
        name: Cost(
            (large.wall - costs[0][name].wall) / more, (large.cpu - costs[0][name].cpu) / more
        )
        for name, large in costs[-1].items()
    }
    lines = [(f"{size:.2f} GB", each) for size, each in zip(sizes, costs, strict=True)]
    for peer in [name for name in slopes if name != "mrjoin"]:
        for what, each in [*lines, ("each GB", slopes)]:
            own, ours = each[peer], each["mrjoin"]
            cells = [
                f"{theirs:.1f} | {mine:.1f} | {theirs / mine:.1f}x"
                for theirs, mine in ((own.wall, ours.wall), (own.cpu, ours.cpu))
            ]
            yield f"| {title} | {peer} | {what} | {' | '.join(cells)} |"


def gigabytes(paths: list[Path]) -> float:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sum(file.stat().st_size for file in files) / 1e9


def measure(work: Work, given: argparse.Namespace, folder: Path) -> Iterator[str]:
    sizes, costs = [], []
    with hadoop_daemons(folder) if work.engine.store else nullcontext():
        peers = peers_of(work, given.comet, folder)
        ours = [given.mrjoin, *work.engine.flags, f"--on={work.key}", *work.options]
        for data in given.data:
            inputs = [data / name for name in work.tables]
            for path in inputs:
                work.engine.upload(path)
            commands = {name: [*command, *inputs] for name, command in peers.items()}
            commands["mrjoin"] = [*ours, *inputs, "--output-dir"]
            sizes.append(gigabytes(inputs))
            costs.append(compare(work, commands, folder / "out", given.repeat))
    return table_rows(work.title, sizes, costs)


def longest_reducer(mrjoin: Path, data: Path, folder: Path) -> float:
    """Its time over the median one's, of eight, where one key has half of the left side."""
    folder.mkdir()
    settings = ("enabled=true", f"dir={folder}", "compress=false")
    flags = [f"--engine-option=--conf=spark.eventLog.{each}" for each in settings]
    flags += ["--on=id3", "--strategy=reduce-side", "--reducers=8", PARQUET, "--output-dir"]
    ROOMY_SPARK.run([mrjoin, data / "hot.parts", data / "big.parts", *flags, folder / "out"])
    shutil.rmtree(folder / "out")
    (log,) = folder.glob("eventlog*/events*")
    times = [
        event["Task Metrics"]["Executor Run Time"]
        for event in map(json.loads, log.read_text().splitlines())
        if event["Event"] == "SparkListenerTaskEnd" and event["Task Type"] == "ResultTask"
    ]
    print("milliseconds of the reducers:", times, file=sys.stderr)
    return float(max(times) / statistics.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=[*WORKS, "hot"])
    parser.add_argument("--repeat", type=int, default=3)
    parser.add_argument("--comet", required=True, help="the class path of Comet")
    parser.add_argument("mrjoin", type=lambda name: Path(name).resolve())
    parser.add_argument("data", type=lambda name: Path(name).resolve(), nargs=2)
    given = parser.parse_args()
    print("| Work | Peer | Input | Its wall s | mrjoin | Ratio | Its CPU s | mrjoin | Ratio |")
    print("|---" * 9 + "|")
    for name in given.only or [*WORKS, "hot"]:
        with tempfile.TemporaryDirectory() as folder:
            if name in WORKS:
                print(*measure(WORKS[name], given, Path(folder)), sep="\n", flush=True)
                continue
            runs = (Path(folder, str(run)) for run in range(given.repeat))
            ratio = statistics.median(
                longest_reducer(given.mrjoin, given.data[1], run) for run in runs
            )
            print(f"\nWith a hot key, the longest reducer takes {ratio:.2f} times the median one.")


if __name__ == "__main__":
    main()
