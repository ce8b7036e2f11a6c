"""Runs engines in turn on one piece of work, so that a machine's drift touches all alike."""

import random
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import measure
from measure import Arguments, GaveUpError, RunError, Sample
from suite import Suite, log
from workloads import MIB

# A peer that is this many times slower than another, and slow to run as well, is run only once.
HOPELESS = 1.5
HOPELESS_SECONDS = 3.0


@dataclass(frozen=True)
class Variant:
    """One way to run an engine."""

    arguments: Arguments
    label: str = ""
    times_itself: bool = False
    can_give_up: bool = False


@dataclass
class Entrant:
    name: str
    # Tiers of variants. The fastest of a tier wins; the next tier is tried only if all fail.
    tiers: Sequence[Sequence[Variant]]
    check: Callable[[], None] | None = None
    is_peer: bool = False
    refusal: str | None = None  # A pattern for the error by which it may decline the work.

    chosen: Variant | None = None
    refused: bool = False
    output_bytes: int = 0
    samples: list[Sample] = field(default_factory=list)

    @property
    def result(self) -> Sample | None:
        return measure.summarise(self.samples) if self.samples else None


def run_variant(
    suite: Suite, variant: Variant, time_to_beat: float | None = None, touches: int = 0
) -> Sample:
    """`touches` is the memory that an earlier run has taken, with the files that it wrote."""
    # Freeing an old output's pages takes time that is no part of the work.
    shutil.rmtree(suite.scratch)
    suite.spill.mkdir(parents=True)
    arguments = list(variant.arguments)
    if time_to_beat and variant.can_give_up:
        arguments.append(f"--give-up-after={time_to_beat}")
    measure.warm_memory(touches + touches // 4)
    return measure.run(arguments, times_itself=variant.times_itself)


def fastest_first_run(entrants: Sequence[Entrant]) -> float | None:
    return min((e.samples[0].seconds for e in entrants if e.is_peer and e.samples), default=None)


def qualify(suite: Suite, title: str, entrant: Entrant, entrants: Sequence[Entrant]) -> None:
    """The first repetition: keeps the fastest variant whose rows are right.

    Once a peer has a result, its other variants run only while they could still beat all peers.
    """
    error: RunError | None = None
    for tier in entrant.tiers:
        for variant in tier:
            what = f"{title}: {entrant.name} {variant.label}".rstrip()
            best = entrant.samples[0].seconds if entrant.samples else None
            try:
                sample = run_variant(suite, variant, fastest_first_run(entrants) if best else None)
                log(f"{what}: {sample.seconds:.3f} s, {sample.peak_bytes / MIB:.0f} MiB")
                if best is not None and sample.seconds >= best:
                    continue
                if entrant.check and suite.check:
                    entrant.check()
            except GaveUpError:
                log(f"{what}: stopped, as it could not be the fastest")
            except RunError as failure:
                error = failure
                log(f"{what}: {str(failure).splitlines()[-1]}")
            else:
                entrant.chosen, entrant.samples = variant, [sample]
                entrant.output_bytes = suite.output.stat().st_size if suite.output.exists() else 0
        if entrant.chosen:
            return
    entrant.refused = bool(entrant.refusal and re.search(entrant.refusal, str(error), re.DOTALL))
    if not entrant.refused:
        suite.fail(f"{title}: {entrant.name}", error)


def worth_repeating(entrant: Entrant, entrants: Sequence[Entrant]) -> bool:
    fastest = fastest_first_run(entrants)
    if not entrant.is_peer or fastest is None:
        return True
    return entrant.samples[0].seconds < max(HOPELESS * fastest, HOPELESS_SECONDS)


def hold(suite: Suite, title: str, entrants: Sequence[Entrant], repeat: int | None = None) -> None:
    """Fills in each entrant's samples."""
    for entrant in entrants:
        qualify(suite, title, entrant, entrants)
    # Memory that the run before has just freed is quicker to touch, so later rounds are shuffled.
    order = random.Random(title)
    for _ in range((repeat or suite.repeat) - 1):
        for entrant in order.sample(entrants, len(entrants)):
            if entrant.chosen and entrant.samples and worth_repeating(entrant, entrants):
                try:
                    touches = entrant.samples[0].peak_bytes + entrant.samples[0].written_bytes
                    entrant.samples.append(run_variant(suite, entrant.chosen, touches=touches))
                except RunError as error:
                    # A peer keeps the times it has, or a slower one would be taken for the fastest.
                    if not entrant.is_peer:
                        entrant.samples.clear()
                    suite.fail(f"{title}: {entrant.name}", error)
