"""The automatic choice of strategy beside each forced one, and the cost of the report."""

import contest
import engines
import markdown
from suite import Suite
from workloads import Join

AUTO_TOLERANCE = 1.15


def compare(suite: Suite, join: Join) -> list[str]:
    data = suite.data(join.tables)
    entrants = [
        engines.command(suite, join, data, name=strategy, strategy=strategy)
        for strategy in engines.STRATEGIES
    ]
    reporting = engines.command(suite, join, data, "--report", suite.report, name="with report")
    contest.hold(suite, join.name, [*entrants, reporting])
    auto, *forced = entrants
    ratios = [ratio for entrant in forced if (ratio := markdown.ratio(auto, entrant))]
    return [
        f"{join.name}: {join.title}",
        *map(markdown.seconds, entrants),
        markdown.at_most(max(ratios, default=None), AUTO_TOLERANCE),
        markdown.seconds(reporting),
        markdown.times(markdown.ratio(reporting, auto)),
    ]


def run(suite: Suite) -> str:
    return markdown.table(
        "Strategies",
        f"Seconds. `auto` should take at most {AUTO_TOLERANCE} times as long as the best forced"
        " strategy. A forced map-side join refuses work that does not fit its budget.",
        ["Work", *engines.STRATEGIES, "auto over best", "auto, --report", "Report's cost"],
        [compare(suite, join) for join in suite.workloads if isinstance(join, Join)],
    )
