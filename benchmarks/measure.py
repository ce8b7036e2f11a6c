"""Wall time and peak resident memory of one process."""

import mmap
import os
import resource
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Arguments = Sequence[str | Path]
BLOCK_BYTES = 512  # The unit in which getrusage counts what was written.


@dataclass(frozen=True)
class Sample:
    seconds: float
    peak_bytes: int
    stdout: str = ""
    cpu_seconds: float = 0
    waits: int = 0  # How often a thread went to sleep.
    written_bytes: int = 0  # To the output and to spill files.


class RunError(Exception):
    """A run that failed, or whose rows are wrong."""


class GaveUpError(RunError):
    """A run that stopped itself at its time limit."""


def warm_memory(size: int) -> None:
    """Touches so many bytes and frees them, so that the next process finds them at hand.

    A virtual machine may give free pages back to its host. To touch one again then costs up to
    thirty times as much, and how many a run meets depends on the runs before it.
    """
    # To touch more than is free would push the inputs out of the page cache.
    pages = min(size // mmap.PAGESIZE, os.sysconf("SC_AVPHYS_PAGES")) + 1
    with mmap.mmap(-1, pages * mmap.PAGESIZE, flags=mmap.MAP_PRIVATE) as memory:
        memory.madvise(mmap.MADV_HUGEPAGE)
        memory[:: mmap.PAGESIZE] = bytes(pages)


def run(arguments: Arguments, *, times_itself: bool = False) -> Sample:
    """Runs a command. One that `times_itself` prints its seconds, leaving out its start-up."""
    # A child's peak memory starts from its parent's, so the small GNU time is made the parent.
    with tempfile.NamedTemporaryFile("r") as usage:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        start = time.perf_counter()
        process = subprocess.run(
            ["time", "--quiet", "--format=%M", f"--output={usage.name}", *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        seconds = time.perf_counter() - start
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        peak_kib = usage.read()
    if process.returncode == 128 + signal.SIGALRM:
        raise GaveUpError("stopped at its time limit")
    if process.returncode != 0:
        raise RunError(f"exit status {process.returncode}: {process.stderr.strip()[-1000:]}")
    if times_itself:
        seconds = float(process.stdout.split()[-1])
    cpu_seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    waits = after.ru_nvcsw - before.ru_nvcsw
    written = (after.ru_oublock - before.ru_oublock) * BLOCK_BYTES
    return Sample(seconds, int(peak_kib) * 1024, process.stdout, cpu_seconds, waits, written)


def summarise(samples: Sequence[Sample]) -> Sample:
    """The median time, and the highest peak, because a budget is a promise about every run."""
    return Sample(
        statistics.median(sample.seconds for sample in samples),
        max(sample.peak_bytes for sample in samples),
    )
