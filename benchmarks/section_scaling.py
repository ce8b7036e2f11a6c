"""How time changes with rows and the shape of keys, and the fixed costs."""

import statistics
from dataclasses import replace

import contest
import engines
import markdown
from contest import Entrant, Variant
from suite import REPOSITORY, Suite
from workloads import KEY_SHAPES, Q5_IN_BUDGET, SMALL_BUDGET

TENFOLD_LIMIT = 12
KEY_SHAPE_LIMIT = 2
TINY_JOIN_MICROSECONDS = 1000
COMPILE_SECONDS = 10


def growth_table(suite: Suite) -> str:
    join = Q5_IN_BUDGET
    sizes = (suite.rows, suite.rows * 10) if suite.grow else (suite.rows // 10, suite.rows)
    few, many = (
        engines.command(suite, join, suite.data(join.tables, rows), name=f"{rows:,}")
        for rows in sizes
    )
    contest.hold(suite, join.name, [few, many])
    growth = markdown.at_most(markdown.ratio(many, few), TENFOLD_LIMIT)
    return markdown.table(
        "Ten times the rows",
        f"{join.title}. Time should grow at most {TENFOLD_LIMIT}-fold, and memory not at all"
        " once the budget is full.",
        ["Rows a side", "Seconds", "Peak MiB", "Growth in time"],
        [
            [entrant.name, markdown.seconds(entrant), markdown.mebibytes(entrant), cell]
            for entrant, cell in ((few, markdown.ABSENT), (many, growth))
        ],
    )


def key_shape_table(suite: Suite) -> str:
    rows = [[join.title] for join in KEY_SHAPES.values()]
    # With memory to spare the keys are only hashed; a small shuffle also has to spill them.
    for strategy, budget in (("auto", None), ("reduce-side", SMALL_BUDGET)):
        joins = [replace(join, budget=budget) for join in KEY_SHAPES.values()]
        entrants = [
            engines.command(suite, join, suite.data(join.tables), name=join.name, strategy=strategy)
            for join in joins
        ]
        contest.hold(suite, strategy, entrants)
        random = entrants[0]
        for row, entrant in zip(rows, entrants, strict=True):
            ratio = None if entrant is random else markdown.ratio(entrant, random)
            row += [markdown.seconds(entrant), markdown.at_most(ratio, KEY_SHAPE_LIMIT)]
    return markdown.table(
        "Shapes of keys",
        f"Seconds for {suite.rows // 5:,} rows a side, with keys of one length. No shape should"
        f" take more than {KEY_SHAPE_LIMIT} times as long as random keys.",
        ["Keys", "auto", "Over random", "reduce-side in 64 MiB", "Over random"],
        rows,
    )


def fixed_costs_table(suite: Suite) -> str:
    def row(title: str, values: list[float], limit: int, unit: str) -> list[str]:
        if not values:
            return [title, "**failed**", f"{limit} {unit}"]
        value = statistics.median(values)
        return [title, f"{value:.1f} {unit}", f"{limit} {unit}, {markdown.verdict(value < limit)}"]

    source = "examples/staff.cpp"
    options = ["-std=c++20", "-O2", f"-I{REPOSITORY / 'include'}", f"-o{suite.scratch / 'staff'}"]
    compiler = Entrant("g++", [[Variant(["g++", *options, REPOSITORY / source])]])
    tiny = Entrant("tiny_join", [[Variant([suite.program("tiny_join")])]])
    contest.hold(suite, "fixed costs", [tiny])
    contest.hold(suite, "fixed costs", [compiler], repeat=1)
    microseconds = [float(sample.stdout) for sample in tiny.samples]
    seconds = [sample.seconds for sample in compiler.samples]
    return markdown.table(
        "Fixed costs",
        "The compiler is `g++ -std=c++20 -O2 -Iinclude`.",
        ["Work", "Time", "Limit"],
        [
            row("Join two ten-row tables in memory", microseconds, TINY_JOIN_MICROSECONDS, "µs"),
            row(f"Compile `{source}`", seconds, COMPILE_SECONDS, "s"),
        ],
    )


def run(suite: Suite) -> str:
    tables = (growth_table, key_shape_table, fixed_costs_table)
    return "".join(table(suite) for table in tables)
