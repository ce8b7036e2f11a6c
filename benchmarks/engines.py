"""The command lines of each engine."""

import shlex
import sys
from functools import partial
from pathlib import Path

import rows
import workloads
from contest import Entrant, Variant
from peers import CORES
from suite import Suite
from workloads import MIB, Join, Query, Table, Workload

OURS = ("mrjoin", "typed")
PEERS = ("polars", "duckdb", "chdb", "sort")
NAMES = (*OURS, *PEERS, "floor")
STRATEGIES = ("auto", "map-side", "reduce-side", "semi-join")

DUCKDB_LIMITS_MIB = (128, 160, 192, 256, 384, 512, 1024)
HERE = Path(__file__).resolve().parent


def command(
    suite: Suite,
    join: Join,
    data: Path,
    *options: str | Path,
    name: str = "mrjoin",
    strategy: str = "auto",
    output: Path | None = None,
) -> Entrant:
    arguments = [suite.build / "mrjoin", "--quiet", "--on", join.key, "--how", join.how, *options]
    if strategy != "auto":
        arguments += ["--strategy", strategy]
    if join.order != "any":
        arguments += ["--order", join.order]
    if join.one_to_one:
        arguments += ["--validate", "1:1"]
    if join.budget:
        arguments += ["--memory", f"{join.budget // MIB}M"]
    arguments += ["-o", output or suite.output, join.left.path(data), join.right.path(data)]
    return Entrant(
        name,
        [[Variant(arguments)]],
        partial(rows.check, join, data, suite.output),
        refusal="budget|reduce-side|semi-join" if strategy == "map-side" else None,
    )


def query_command(suite: Suite, query: Query, data: Path) -> Variant:
    arguments: list[str | Path] = [suite.build / "mrjoin", "--quiet", *query.options]
    arguments += ["--select", ",".join(query.header)]
    if query.budget:
        arguments += ["--memory", f"{query.budget // MIB}M"]
    arguments += ["-o", suite.output, *(table.path(data) for table in query.tables[:2])]
    for table, options in zip(query.tables[2:], query.thens, strict=True):
        arguments += ["--then", table.path(data), *options]
    return Variant(arguments)


def typed_variants(suite: Suite, workload: Workload, data: Path) -> list[Variant]:
    budget = [str(workload.budget)] if workload.budget else []
    if not isinstance(workload, Join):
        if not workload.program:
            return []
        program = suite.program(workload.program)
        query = workload.query + ("-parquet" if workload.tables[0].parquet else "")
        return [Variant([program, query, data, suite.output, *budget])]
    if not workload.question:
        return []
    files = [workload.left.path(data), workload.right.path(data), suite.output]
    return [Variant([suite.program("typed_join"), workload.question, *files, *budget])]


def sort_and_join(suite: Suite, join: Join, data: Path, budget: int) -> Variant:
    """For unquoted inner joins. The sorts run one after the other, so each has the whole budget."""

    def key_field(table: Table) -> int:
        return list(table.columns).index(join.key) + 1

    def sort(table: Table) -> str:
        key = key_field(table)
        return (
            f"tail -n +2 {shlex.quote(str(table.path(data)))}"
            f" | sort --stable -t , -k {key},{key} -S {budget // MIB}M --parallel={CORES}"
        )

    fields = [f"1.{index + 1}" for index in range(len(join.left.columns))]
    fields += [f"2.{i + 1}" for i, name in enumerate(join.right.columns) if name != join.key]
    output, right = shlex.quote(str(suite.output)), shlex.quote(str(suite.spill / "right"))
    script = f"""
        export LC_ALL=C
        {sort(join.right)} > {right}
        echo {",".join(join.header)} > {output}
        {sort(join.left)} | join -t , -1 {key_field(join.left)} -2 {key_field(join.right)} \
            --nocheck-order -o {",".join(fields)} - {right} >> {output}"""
    return Variant(["bash", "-e", "-o", "pipefail", "-c", script], f"-S {budget // MIB}M")


def peer_settings(peer: str, workload: Workload) -> list[str]:
    """What is worth trying, the likeliest first, since only the first is sure to be finished."""
    if not isinstance(workload, Join) and workload.program == "queries":
        return ["text as-of"] if workload.name == "ranges-disjoint" else ["text"]
    if workload.tables[0].parquet:
        return ["typed"] if peer == "polars" else ["typed", "typed as-written"]
    if workload.name == "star":
        return ["text as-written", "text", "typed as-written"]
    if not isinstance(workload, Join):
        return ["typed", "text"] if peer == "polars" else ["typed", "text", "typed as-written"]
    if workload.right in (workloads.BIG, workloads.SPARSE_RIGHT):
        # Numbers make a smaller hash table, which repays their parsing only when it is big.
        return ["typed as-written", "typed", "text as-written"]
    integer_key = workload.left.columns[workload.key] == "int"
    typed = ["typed-key as-written", "typed"] if integer_key and peer == "polars" else ["typed"]
    return ["text as-written", *typed]


def peer_tiers(suite: Suite, peer: str, workload: Workload, data: Path) -> list[list[Variant]]:
    def variant(settings: str, memory_mib: int | None = None) -> Variant:
        arguments: list[str | Path] = [sys.executable, HERE / "peers.py", peer, workload.name]
        arguments += [data, suite.output, suite.spill, *settings.split()]
        label = settings.replace(" ", ", ")
        if memory_mib:
            arguments.append(f"--memory-mib={memory_mib}")
            label += f", limit {memory_mib} MiB"
        return Variant(arguments, label, times_itself=True, can_give_up=True)

    if peer == "chdb" and not isinstance(workload, Join) and workload.program != "tpch":
        return []
    if (
        peer == "chdb"
        and isinstance(workload, Join)
        and (workload.order != "any" or workload.one_to_one)
    ):
        return []
    if not (isinstance(workload, Join) and workload.budget):
        return [] if peer == "sort" else [list(map(variant, peer_settings(peer, workload)))]
    if peer == "sort":
        return [[sort_and_join(suite, workload, data, workload.budget)]]
    if peer == "duckdb":
        settings = ("typed", "text", "typed one-thread")
        return [[variant(each, limit) for each in settings] for limit in DUCKDB_LIMITS_MIB]
    return []  # Under a budget, the rivals are DuckDB and sort alone.


def entrants(suite: Suite, workload: Workload, data: Path) -> list[Entrant]:
    """The chosen engines that can do this work."""
    check = partial(rows.check, workload, data, suite.output)
    able = []
    if isinstance(workload, Join):
        able.append(command(suite, workload, data))
    elif workload.options:
        able.append(Entrant("mrjoin", [[query_command(suite, workload, data)]], check))
    if variants := typed_variants(suite, workload, data):
        able.append(Entrant("typed", [variants], check))
    for peer in PEERS:
        if tiers := peer_tiers(suite, peer, workload, data):
            able.append(Entrant(peer, tiers, check, is_peer=True))
    return [entrant for entrant in able if entrant.name in suite.engines]


def floor(suite: Suite, inputs: list[Path], output_bytes: int) -> Entrant:
    arguments: list[str | Path] = [sys.executable, HERE / "floor.py", suite.output]
    return Entrant(
        "floor", [[Variant([*arguments, str(output_bytes), *inputs], times_itself=True)]]
    )
