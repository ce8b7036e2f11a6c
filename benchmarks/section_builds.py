"""Header-only mode beside the compiled engine: the time to compile, and to run."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import contest
import engines
import machine
import markdown
import measure
from contest import Entrant, Variant
from measure import RunError
from suite import REPOSITORY, Suite
from workloads import Join, Workload

STAFF_ROWS = "1\tTom\tTSD\n2\tTony\tMCD\n3\tLucy\tPPD\n"


def check_staff(program: Path) -> None:
    rows = measure.run(["env", "-C", REPOSITORY, program]).stdout
    if rows != STAFF_ROWS:
        raise RunError(f"the program printed {rows!r}")


def compile_table(suite: Suite) -> str:
    def compilation(name: str, *arguments: str | Path) -> Entrant:
        flags = ["-std=c++20", "-O2", "-pthread", f"-I{REPOSITORY}/include"]
        return Entrant(name, [[Variant([machine.compiler(suite), *flags, *arguments])]])

    def staff(name: str, *more: str | Path) -> Entrant:
        program = suite.scratch / "staff"
        entrant = compilation(name, REPOSITORY / "examples/staff.cpp", *more, "-o", program)
        return replace(entrant, check=partial(check_staff, program))

    # Not in the scratch directory, which is emptied before each run.
    with tempfile.TemporaryDirectory(dir=suite.data_root) as kept:
        source, built = REPOSITORY / "include/mrjoin/implementation.hpp", Path(kept, "engine.o")
        engine = compilation("the engine, once", "-c", "-xc++", source, "-o", built)
        contest.hold(suite, "compiling", [engine], repeat=1)
        programs = [staff("header-only"), staff("compiled", "-DMRJOIN_COMPILED", built)]
        source, program = REPOSITORY / "examples/paid_sales.cpp", suite.scratch / "sales"
        programs.append(
            compilation("compiled, structs", source, "-DMRJOIN_COMPILED", built, "-o", program)
        )
        contest.hold(suite, "compiling", programs)

    return markdown.table(
        "Time to compile",
        "`examples/staff.cpp`, and for structs `paid_sales.cpp`, compiled at -O2 and linked.",
        ["Build", "Seconds", "Peak MiB"],
        [
            [each.name, markdown.seconds(each), markdown.mebibytes(each)]
            for each in (*programs, engine)
        ],
    )


def compare(suite: Suite, workload: Workload, builds: dict[str, Path]) -> list[list[str]]:
    """A row for the command and one for the typed program. The first build is the baseline."""
    data = suite.data(workload.tables)
    rows = []
    for program in (name for name in engines.OURS if name in suite.engines):
        entrants = [
            replace(entrant, name=f"{program}, {name}")
            for name, build in builds.items()
            for entrant in engines.entrants(
                replace(suite, build=build, engines=[program]), workload, data
            )
        ]
        if not entrants:
            continue
        contest.hold(suite, workload.name, entrants)
        baseline, *others = entrants
        rows.append(
            [
                f"{workload.name}: {workload.title}",
                program,
                *map(markdown.seconds, entrants),
                *(markdown.at_most(markdown.ratio(other, baseline), 1.05) for other in others),
            ]
        )
    return rows


def build_header_only(suite: Suite, build: Path) -> None:
    compiler = f"-DCMAKE_CXX_COMPILER={machine.compiler(suite)}"
    commands: list[list[str | Path]] = [
        ["cmake", "-S", REPOSITORY, "--preset", build.name, compiler],
        ["cmake", "--build", build, "-j2", "--target", "mrjoin_cli", "typed_join", "tpch"],
    ]
    for command in commands:
        # Standard output is kept for the tables.
        if status := subprocess.run(command, stdout=sys.stderr, check=False).returncode:
            raise RunError(f"exit status {status}: {' '.join(map(str, command))}")


def run_table(suite: Suite) -> str:
    builds = {"compiled": suite.build, "header-only": REPOSITORY / "build/release-header-only"}
    if suite.rebuild or not builds["header-only"].exists():
        build_header_only(suite, builds["header-only"])
    work = [
        each for each in suite.workloads if isinstance(each, Join) or each.query in ("q3", "q12")
    ]
    return markdown.table(
        "Time to run",
        "Seconds. `mrjoin` is the command, and `typed` is a program with its own mapper classes.",
        ["Work", "Program", *builds, "header-only over compiled"],
        [row for workload in work for row in compare(suite, workload, builds)],
    )


def run(suite: Suite) -> str:
    tables = ""
    try:
        tables += compile_table(suite)
        tables += run_table(suite)
    except RunError as error:
        suite.fail("builds", error)
    return tables
