"""Times mrjoin beside DuckDB, Polars, chDB and GNU sort, and checks that all give the same rows.

The exit status is 1 if a run fails, its rows differ, or it exceeds the memory guarantee.
A missed speed target shows only in the tables.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

import engines
import machine
import section_builds
import section_clusters
import section_cores
import section_formats
import section_growth
import section_in_program
import section_memory
import section_overlaps
import section_peers
import section_pipelines
import section_prepared
import section_scaling
import section_strategies
from suite import REPOSITORY, Suite, log
from workloads import FULL_ROWS, WORKLOADS

FEWEST_ROWS = 10_000  # Below this, the small sides and TPC-H run out of rows.

SECTIONS = {
    "peers": section_peers.run,
    "strategies": section_strategies.run,
    "scaling": section_scaling.run,
    "cores": section_cores.curve,
    "estimate": section_cores.estimate,
    "memory": section_memory.run,
    "growth": section_growth.run,
    "in-program": section_in_program.run,
    "overlaps": section_overlaps.run,
    "formats": section_formats.run,
    "pipelines": section_pipelines.run,
    "prepared": section_prepared.run,
    "builds": section_builds.run,
    "clusters": section_clusters.run,
}


def subset_of(known: Collection[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = text.split(",")
        if unknown := [name for name in names if name not in known]:
            raise argparse.ArgumentTypeError(f"{unknown[0]!r} is none of {', '.join(known)}")
        return [name for name in known if name in names]

    return parse


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benchmarks/run", description=__doc__, allow_abbrev=False)
    for option, known in (
        ("--sections", SECTIONS),
        ("--only", WORKLOADS),
        ("--engines", engines.NAMES),
    ):
        parser.add_argument(
            option,
            type=subset_of(known),
            default=list(known),
            metavar="NAME,...",
            help=f"default: {', '.join(known)}",
        )
    parser.add_argument("--rows", type=int, default=FULL_ROWS, help="default: %(default)s")
    parser.add_argument("--repeat", type=int, default=3, help="default: %(default)s")
    for option, default in (
        ("--build-dir", "build/release"),
        ("--data-dir", "build/benchmark-data"),
        ("--out", "build/benchmark-results"),
    ):
        parser.add_argument(
            option,
            type=Path,
            default=REPOSITORY / default,
            metavar="DIR",
            help=f"default: {default}",
        )
    parser.add_argument(
        "--grow", action="store_true", help="scale to ten times the rows, not from a tenth of them"
    )
    parser.add_argument("--no-check", action="store_true", help="do not check the outputs' rows")
    parser.add_argument("--no-build", action="store_true", help="use the programs as they are")
    args = parser.parse_args()
    if args.rows < FEWEST_ROWS:
        parser.error(f"--rows must be at least {FEWEST_ROWS}")
    if args.repeat < 1:
        parser.error("--repeat must be at least 1")
    if not shutil.which("time"):
        parser.error("GNU time measures the memory: install it (Debian's package is `time`)")
    return args


def main() -> int:
    args = parse_arguments()
    args.data_dir.mkdir(parents=True, exist_ok=True)
    args.out.mkdir(parents=True, exist_ok=True)
    # Outputs and spills go beside the data, so that all engines use one file system.
    with tempfile.TemporaryDirectory(prefix="scratch-", dir=args.data_dir.resolve()) as scratch:
        suite = Suite(
            workloads=[WORKLOADS[name] for name in args.only],
            engines=args.engines,
            rows=args.rows,
            repeat=args.repeat,
            grow=args.grow,
            check=not args.no_check,
            rebuild=not args.no_build,
            build=args.build_dir.resolve(),
            data_root=args.data_dir.resolve(),
            results=args.out,
            scratch=Path(scratch),
        )
        os.environ["TMPDIR"] = str(suite.spill)
        description = machine.describe(suite)
        print(description, end="", flush=True)
        for name in args.sections:
            if name != "peers" and "mrjoin" not in suite.engines:
                log(f"skipping {name}: it measures only mrjoin, which --engines leaves out")
                continue
            tables = SECTIONS[name](suite)
            (suite.results / f"{name}.md").write_text(tables + description, encoding="utf-8")
            print(tables, end="", flush=True)
    for failure in suite.failures:
        log(f"FAILED {failure}")
    return 1 if suite.failures else 0


if __name__ == "__main__":
    sys.exit(main())
