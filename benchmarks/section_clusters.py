"""mrjoin beside each engine's own join, on Hadoop and on Spark."""

import subprocess
import sys
from pathlib import Path

import polars as pl
import pyarrow.parquet  # type: ignore[import-untyped]

from suite import REPOSITORY, Suite
from workloads import BIG, MEDIUM, SPARSE_LEFT, SPARSE_RIGHT, X


def write_partitioned(table: pl.DataFrame, folder: Path) -> None:
    """Writes a folder for each of the ten values of id4."""
    draft = folder.with_name("draft-folder")
    pyarrow.parquet.write_to_dataset(
        table.to_arrow(),
        draft,
        partition_cols=["id4"],
        existing_data_behavior="delete_matching",
        min_rows_per_group=1 << 20,
    )
    draft.rename(folder)


def prepare(suite: Suite, rows: int) -> Path:
    data = suite.data((SPARSE_LEFT, SPARSE_RIGHT, X, MEDIUM, BIG), rows)
    if (data / "hot.parts").exists():
        return data
    for table in (X, MEDIUM, BIG):
        write_partitioned(pl.read_csv(table.path(data)), table.path(data).with_suffix(".parts"))
    hot_key = pl.read_csv(BIG.path(data), n_rows=1)["id3"][0]
    is_hot = pl.int_range(pl.len()) % 2 == 0
    hot = pl.read_csv(X.path(data)).with_columns(id3=pl.when(is_hot).then(hot_key).otherwise("id3"))
    write_partitioned(hot, data / "hot.parts")
    return data


def run(suite: Suite) -> str:
    folders = [prepare(suite, rows) for rows in (suite.rows * 2 // 5, suite.rows)]
    script = [
        REPOSITORY / "tests/cluster/within",
        sys.executable,
        REPOSITORY / "benchmarks/cluster/compare.py",
    ]
    comet = suite.build.parent / "comet"
    artifact = "org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0"
    fetch = ["dependency:copy", f"-Dartifact={artifact}", f"-DoutputDirectory={comet}"]
    subprocess.run(["mvn", "--quiet", "--batch-mode", *fetch], check=True)
    options = [f"--repeat={suite.repeat}", f"--comet={comet}/*"]
    done = subprocess.run(
        [*map(str, script), *options, suite.build / "mrjoin", *folders],
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        suite.fail("clusters", f"exit status {done.returncode}")
    return f"## Clusters\n\n{done.stdout}\n"
