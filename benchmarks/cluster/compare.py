"""Times mrjoin beside each engine's own join, start-up included, and checks their rows.

tests/cluster/within python benchmarks/cluster/compare.py MRJOIN LEFT RIGHT
"""

import json
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from clusters import SPARK, YARN, Engine, Word, call, hadoop_daemons

HERE = Path(__file__).resolve().parent


def timed(*command: Word) -> tuple[float, str]:
    start = time.perf_counter()
    printed = call(*command).stdout
    return time.perf_counter() - start, printed


def take_rows(engine: Engine, output: Path) -> list[bytes]:
    if engine.on_hdfs:
        call("hadoop", "fs", "-get", output, output)
        call("hadoop", "fs", "-rm", "-r", output)
    lines = [line for part in output.glob("part-*") for line in part.read_bytes().splitlines()]
    shutil.rmtree(output)
    return sorted(line for line in lines if not line.startswith(b"id1,"))


def own_join(engine: Engine, files: list[Path], work: Path) -> tuple[str, float, str]:
    if engine is SPARK:
        script = HERE / "spark_sql_join.py"
        seconds, _ = timed("spark-submit", *engine.options, script, *files, work / "out")
        return "Spark SQL", seconds, "-"
    jars = os.environ["HADOOP_JARS"] + "/*"
    call("javac", "-proc:none", "-cp", jars, "-d", work / "classes", HERE / "ReduceSideJoin.java")
    call("jar", "cf", work / "join.jar", "-C", work / "classes", ".")
    os.environ["HADOOP_CLASSPATH"] = str(work / "join.jar")
    seconds, printed = timed("hadoop", "ReduceSideJoin", *files, work / "out")
    return "Java, reduce-side", seconds, f"{int(printed) / 1e6:.0f}"


def compare(engine: Engine, mrjoin: Path, files: list[Path], work: Path) -> None:
    name, seconds, shuffled = own_join(engine, files, work)
    expected = take_rows(engine, work / "out")
    print(f"| {engine.runner} | {name} | {seconds:.0f} | {shuffled} |", flush=True)
    for strategy in ("reduce-side", "semi-join"):
        options = ["--on=id3", f"--strategy={strategy}", "--reducers=2", f"--report={work}/report"]
        seconds, _ = timed(mrjoin, *engine.flags, *options, "--output-dir", work / "out", *files)
        if not expected or take_rows(engine, work / "out") != expected:
            sys.exit(f"the rows of {strategy} on {engine.runner} differ")
        megabytes = json.loads((work / "report").read_text())["counters"]["shuffled_bytes"] / 1e6
        print(
            f"| {engine.runner} | mrjoin, {strategy} | {seconds:.0f} | {megabytes:.0f} |",
            flush=True,
        )


def main() -> None:
    mrjoin, *files = (Path(argument).resolve() for argument in sys.argv[1:4])
    print("| Engine | Join | Seconds | MB shuffled |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        with hadoop_daemons(work):
            for file in files:
                YARN.upload(file)
            compare(YARN, mrjoin, files, work)
        compare(SPARK, mrjoin, files, work)


if __name__ == "__main__":
    main()
