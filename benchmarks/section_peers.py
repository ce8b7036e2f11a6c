"""mrjoin beside its peers and the floor."""

from dataclasses import dataclass

import chart
import contest
import engines
import markdown
from contest import Entrant
from suite import Suite
from workloads import ALLOWANCE, MIB, Workload

TYPED_TOLERANCE = 1.15


@dataclass(frozen=True)
class Outcome:
    workload: Workload
    entrants: dict[str, Entrant]

    @property
    def label(self) -> str:
        return f"{self.workload.name}: {self.workload.title}"

    @property
    def ours(self) -> Entrant | None:
        """The command, or the typed classes where the command does not run."""
        return self.entrants.get("mrjoin") or self.entrants.get("typed")

    @property
    def fastest_peer(self) -> Entrant | None:
        times = {name: e.result.seconds for name, e in self.entrants.items() if e.result}
        peers = [name for name in times if self.entrants[name].is_peer]
        return self.entrants[min(peers, key=times.__getitem__)] if peers else None

    @property
    def speed_up(self) -> float | None:
        return markdown.ratio(self.fastest_peer, self.ours)


def compare(suite: Suite, workload: Workload) -> Outcome:
    data = suite.data(workload.tables)
    entrants = engines.entrants(suite, workload, data)
    contest.hold(suite, workload.name, entrants)
    # The floor needs the output's size. Engines that quote more than they must do not raise it.
    sizes = [entrant.output_bytes for entrant in entrants if entrant.result]
    if sizes and "floor" in suite.engines:
        entrants.append(
            engines.floor(suite, [table.path(data) for table in workload.tables], min(sizes))
        )
        contest.hold(suite, workload.name, entrants[-1:])
    return Outcome(workload, {entrant.name: entrant for entrant in entrants})


def time_table(suite: Suite, outcomes: list[Outcome]) -> str:
    rows = [
        [
            outcome.label,
            *(markdown.seconds(outcome.entrants.get(name)) for name in suite.engines),
            f"{outcome.workload.target:g}x",
            markdown.at_least(outcome.speed_up, outcome.workload.target),
        ]
        for outcome in outcomes
    ]
    return markdown.table(
        "Seconds",
        "`mrjoin` is the command, and `typed` is a program with its own mapper classes. The"
        " speed-up is the fastest peer's time over the command's, or for TPC-H over the program's."
        " The floor reads the inputs and writes as many bytes as the output has.",
        ["Work", *suite.engines, "Target", "Speed-up"],
        rows,
    )


def memory_table(suite: Suite, outcomes: list[Outcome]) -> str:
    def target(outcome: Outcome) -> str:
        ours = [e.result for e in outcome.entrants.values() if e.name in engines.OURS and e.result]
        budget = outcome.workload.budget
        limit = budget + ALLOWANCE if budget else outcome.workload.most_memory
        if not limit or not ours:
            return markdown.ABSENT
        return f"{limit // MIB}, {markdown.verdict(all(r.peak_bytes < limit for r in ours))}"

    names = [name for name in suite.engines if name != "floor"]
    return markdown.table(
        "Peak resident memory, MiB",
        "The highest of all repetitions. A Python peer's figure includes its interpreter.",
        ["Work", *names, "Target"],
        [
            [o.label, *(markdown.mebibytes(o.entrants.get(name)) for name in names), target(o)]
            for o in outcomes
        ],
    )


def typed_table(outcomes: list[Outcome]) -> str:
    rows = [
        [
            o.label,
            markdown.at_most(markdown.ratio(typed, command), TYPED_TOLERANCE),
            markdown.at_least(markdown.ratio(o.fastest_peer, typed), o.workload.target),
        ]
        for o in outcomes
        if (typed := o.entrants.get("typed")) and (command := o.entrants.get("mrjoin"))
    ]
    return markdown.table(
        "Typed mapper classes",
        f"They should take at most {TYPED_TOLERANCE} times as long as the command.",
        ["Work", "Time over the command's", "Speed-up over the fastest peer"],
        rows,
    )


def settings_table(suite: Suite, outcomes: list[Outcome]) -> str:
    def settings(entrant: Entrant | None) -> str:
        if entrant is None or entrant.chosen is None:
            return markdown.without_result(entrant)
        return f"{entrant.chosen.label} ({len(entrant.samples)})"

    names = [name for name in suite.engines if name in engines.PEERS]
    return markdown.table(
        "The peers' settings",
        "The fastest whose rows were right, and in brackets the number of runs."
        " After a peer's first result, its other settings are stopped once they have taken longer"
        " than the fastest peer. `benchmarks/peers.py` defines the settings.",
        ["Work", *names],
        [[o.label, *(settings(o.entrants.get(n)) for n in names)] for o in outcomes if names],
    )


def write_chart(suite: Suite, outcomes: list[Outcome]) -> str:
    bars = [
        chart.Bar(o.label, o.speed_up, o.fastest_peer.name)
        for o in outcomes
        if o.speed_up and o.fastest_peer
    ]
    if not bars:
        return ""
    title = f"mrjoin's speed-up over the fastest peer, at {suite.rows:,} rows"
    (suite.results / "speed-up.svg").write_text(chart.render(title, bars))
    return f"![{title}](speed-up.svg)\n\n"


def run(suite: Suite) -> str:
    outcomes = [compare(suite, workload) for workload in suite.workloads]
    outcomes = [outcome for outcome in outcomes if outcome.entrants]
    return (
        write_chart(suite, outcomes)
        + time_table(suite, outcomes)
        + memory_table(suite, outcomes)
        + typed_table(outcomes)
        + settings_table(suite, outcomes)
    )
