"""What all sections share: the options, the places on disk, and the failures so far."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import datasets
from workloads import Table, Workload

REPOSITORY = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Suite:
    workloads: list[Workload]
    engines: list[str]
    rows: int
    repeat: int
    grow: bool
    check: bool
    rebuild: bool
    build: Path
    data_root: Path
    results: Path
    scratch: Path
    failures: list[str] = field(default_factory=list)

    @property
    def output(self) -> Path:
        return self.scratch / "output.csv"

    @property
    def report(self) -> Path:
        return self.scratch / "report.json"

    @property
    def spill(self) -> Path:
        return self.scratch / "spill"

    def program(self, name: str) -> Path:
        return self.build / "benchmarks" / name

    def data(self, tables: Iterable[Table], rows: int | None = None) -> Path:
        return datasets.prepare(tables, rows or self.rows, self.data_root)

    def fail(self, what: str, why: object) -> None:
        self.failures.append(f"{what}: {why}")
        log(f"FAILED {self.failures[-1]}")


def log(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
