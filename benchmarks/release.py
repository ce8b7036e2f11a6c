"""The last release, taken from git and built once."""

import subprocess
import sys
import tempfile
from pathlib import Path

import machine
from measure import RunError
from suite import REPOSITORY, Suite

COMMIT = (REPOSITORY / "tests/released/commit").read_text().strip()


def run(command: list[str | Path]) -> None:
    """Standard output is kept for the tables."""
    if status := subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise RunError(f"exit status {status}: {' '.join(map(str, command))}")


def source(suite: Suite) -> Path:
    tree = suite.data_root / f"release-{COMMIT[:12]}"
    if not tree.exists():
        # Renamed once whole, so that an interrupted export is never taken for the release.
        with tempfile.TemporaryDirectory(dir=suite.data_root) as work:
            archive, unpacked = Path(work, "release.tar"), Path(work, "release")
            unpacked.mkdir()
            run(["git", "-C", REPOSITORY, "archive", "--output", archive, COMMIT])
            run(["tar", "-xf", archive, "-C", unpacked])
            unpacked.rename(tree)
    return tree


def build_programs(suite: Suite, tree: Path, preset: str) -> None:
    """Builds what the workloads run, with the suite's compiler, unless it is up to date."""
    build = tree / "build" / preset
    compiler = f"-DCMAKE_CXX_COMPILER={machine.compiler(suite)}"
    run(["cmake", "-S", tree, "--preset", preset, compiler])
    targets = ("mrjoin_cli", "typed_join", "tpch")
    run(["cmake", "--build", build, "--parallel", "2", "--target", *targets])
