"""Intervals that overlap, in memory, beside superintervals and polars-bio."""

import subprocess
import venv
from pathlib import Path

import contest
import markdown
from contest import Entrant, Variant
from suite import REPOSITORY, Suite

PEERS = {"superintervals": ["superintervals"], "polars-bio": ["Coitrees", "SuperIntervals"]}


def python_with_peers(suite: Suite) -> Path:
    """They have an environment of their own, as polars-bio would hold Polars at an old version."""
    home = suite.data_root / "overlap-venv"
    if not home.exists():
        venv.create(home, with_pip=True)
    install = ["install", "--quiet", "--disable-pip-version-check", "numpy", *PEERS]
    subprocess.run([home / "bin/python", "-m", "pip", *install], check=True)
    return home / "bin/python"


def run(suite: Suite) -> str:
    reads, features = suite.rows // 5, suite.rows // 20
    sizes = [str(reads), str(features)]
    script = [str(python_with_peers(suite)), str(REPOSITORY / "benchmarks/overlap_peers.py")]
    ours = Entrant("mrjoin", [[Variant([suite.program("overlaps"), *sizes], times_itself=True)]])
    peers = [
        Entrant(name, [[Variant([*script, *sizes, way], way, True) for way in ways]], is_peer=True)
        for name, ways in PEERS.items()
    ]
    contest.hold(suite, "overlaps", [ours, *peers])
    sums = {sample.stdout.split()[0] for each in (ours, *peers) for sample in each.samples}
    if len(sums) > 1:
        suite.fail("overlaps", f"the checksums differ: {sorted(sums)}")
    return markdown.table(
        "Overlapping intervals",
        f"Seconds to pair {reads:,} intervals with {features:,}, with the index's building.",
        ["Engine", "Seconds", "mrjoin's speed-up"],
        [
            [each.name, markdown.seconds(each), markdown.times(markdown.ratio(each, ours))]
            for each in (ours, *peers)
        ],
    )
