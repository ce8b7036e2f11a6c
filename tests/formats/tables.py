"""Runs the command on two small tables. MRJOIN_BUILD names a build."""

import os
import subprocess
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

MRJOIN = Path(os.environ["MRJOIN_BUILD"]) / "mrjoin"

# The text of a CSV file, the columns of a Parquet file, or a folder of such parts.
Side = str | dict[str, Any] | list[dict[str, Any]]


def decimals(precision: int, scale: int, *texts: str | None) -> pa.Array:
    return pa.array([text and Decimal(text) for text in texts], pa.decimal128(precision, scale))


def place(path: Path, side: Side) -> None:
    if isinstance(side, str):
        path.write_text(side)
    elif isinstance(side, list):
        path.mkdir()
        for number, part in enumerate(side):
            place(path / f"{number}.parquet", part)
    else:
        pq.write_table(pa.table(side), path)


class Tables:
    """The files `a` and `b` of a folder. A side that is None is there already."""

    def __init__(self, folder: Path, left: Side | None, right: Side | None) -> None:
        self.folder = folder
        for name, side in (("a", left), ("b", right)):
            if side is not None:
                place(folder / name, side)

    def run(self, options: str, status: int) -> subprocess.CompletedProcess[str]:
        command = [MRJOIN, "-q", "--order=left", "a", "b", *options.split()]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, check=False, text=True)
        assert ran.returncode == status, ran.stderr
        return ran

    def text(self, options: str) -> str:
        return self.run(options, 0).stdout

    def parquet(self, options: str) -> pa.Table:
        self.run(options + " -o o.parquet", 0)
        return pq.read_table(self.folder / "o.parquet")

    def error(self, options: str) -> str:
        return self.run(options, 1).stderr
