"""The gain from each number of this machine's cores, and an estimate for more than it has."""

import statistics
from dataclasses import replace

import contest
import engines
import markdown
from contest import Entrant, Variant
from peers import CORES
from suite import Suite
from workloads import Join, Workload

ESTIMATED_GAINS = {16: 12, 64: 32}  # For each number of threads, what mrjoin aims for.
WORK = ("q1", "q2", "q4", "q5", "sparse", "quoted", "skew", "star", "as-of", "ranges")


def into_directory(suite: Suite, workload: Workload, threads: int, *prefix: str) -> Entrant:
    """The command, with a part for each worker, since a file takes one write at a time."""
    data = suite.data(workload.tables)
    command = engines.entrants(replace(suite, engines=["mrjoin"]), workload, data)[0]
    arguments = [*prefix, *command.tiers[0][0].arguments]
    at = arguments.index("-o")
    output = ["--output-dir", str(suite.scratch / "parts"), "--many-parts"]
    arguments[at : at + 2] = [*output, "--threads", str(threads)]
    return Entrant(f"{threads} threads", [[Variant(arguments)]])


def chosen_work(suite: Suite) -> list[Workload]:
    return [workload for workload in suite.workloads if workload.name in WORK]


def curve(suite: Suite) -> str:
    counts = sorted({min(2**power, CORES) for power in range(CORES.bit_length() + 1)})
    rows = []
    for workload in chosen_work(suite):
        one, *more = runs = [into_directory(suite, workload, threads) for threads in counts]
        contest.hold(suite, workload.name, runs)
        gains = (markdown.times(markdown.ratio(one, each)) for each in more)
        rows.append([workload.name, markdown.seconds(one), *gains])
    return markdown.table(
        "Speed-up over one thread",
        "Measured, into a directory.",
        ["Work", "Seconds on 1", *(f"{threads} threads" for threads in counts[1:])],
        rows,
    )


def estimate_row(suite: Suite, workload: Workload) -> list[str]:
    probe = ("env", f"LD_PRELOAD={suite.program('libphase_probe.so')}")
    one = into_directory(suite, workload, 1)
    probed = {count: into_directory(suite, workload, count, *probe) for count in ESTIMATED_GAINS}
    contest.hold(suite, workload.name, [one, *probed.values()])
    row = [workload.name]
    for count, run in probed.items():
        if not one.samples or not run.samples:
            row += ["**failed**"] * 3
            continue
        times = zip(*(map(float, sample.stdout.split()) for sample in run.samples), strict=True)
        busiest, locked = map(statistics.median, times)
        gain = statistics.median(sample.cpu_seconds for sample in one.samples) / (busiest + locked)
        aim = ESTIMATED_GAINS[count] if isinstance(workload, Join) else None
        verdict = markdown.at_least(gain, aim) if aim else markdown.times(gain)
        row += [f"{1000 * busiest:.1f}", f"{1000 * locked:.1f}", verdict]
    return row


def estimate(suite: Suite) -> str:
    return markdown.table(
        "Estimated speed-up over one thread",
        "Milliseconds of CPU time, summed over the phases: of the busiest thread, and under the"
        " busiest mutex. The estimate is one thread's CPU time over the sum of both.",
        ["Work", *(each for n in ESTIMATED_GAINS for each in ("Busiest", "Locked", f"{n} cores"))],
        [estimate_row(suite, workload) for workload in chosen_work(suite)],
    )
