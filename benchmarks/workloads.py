"""The tables, and the work that is done on them.

Every peer's process imports this module, so it imports nothing that would add to their memory.
"""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

MIB = 1 << 20
FULL_ROWS = 10_000_000
SMALL_BUDGET = 64 * MIB
# What a process may hold beyond its budget: code, stacks and the allocator's slack.
ALLOWANCE = 16 * MIB

ColumnType = Literal["int", "long", "real", "money", "date", "text"]


@dataclass(frozen=True)
class Table:
    """A CSV file with a header, or a Parquet file."""

    name: str
    columns: dict[str, ColumnType]
    quoted: bool = False
    multiline: bool = False
    crlf: bool = False
    parquet: bool = False

    def path(self, directory: Path) -> Path:
        return directory / f"{self.name}.{'parquet' if self.parquet else 'csv'}"


@dataclass(frozen=True, kw_only=True)
class Work:
    name: str
    title: str
    target: float = 1  # The speed-up over the fastest peer that mrjoin aims for.
    budget: int | None = None
    most_memory: int | None = None  # What mrjoin aims to stay within, with no budget set.


@dataclass(frozen=True)
class Join(Work):
    left: Table
    right: Table
    key: str
    how: str = "inner"
    question: str | None = field(default=None, kw_only=True)  # Its name in `typed_join`.
    order: Literal["any", "left", "key"] = field(default="any", kw_only=True)
    one_to_one: bool = field(default=False, kw_only=True)  # Whether the engine must check that.

    @property
    def tables(self) -> tuple[Table, ...]:
        return (self.left, self.right)

    @property
    def right_outputs(self) -> dict[str, str]:
        """The output name of each right column that is not the key."""
        return {
            name: f"{name}_right" if name in self.left.columns else name
            for name in self.right.columns
            if name != self.key
        }

    @property
    def header(self) -> tuple[str, ...]:
        return (*self.left.columns, *self.right_outputs.values())


@dataclass(frozen=True)
class Query(Work):
    """Work that is more than one equality join. `sql.py` and `polars_queries.py` have it too."""

    program: Literal["tpch", "queries"] | None  # None if only the command does it.
    query: str
    tables: tuple[Table, ...]
    header: tuple[str, ...]
    options: tuple[str, ...] = ()  # With which the command can do it, if it can.
    thens: tuple[tuple[str, ...], ...] = ()  # Its options for each table after the second.


Workload = Join | Query


def columns(specification: str) -> dict[str, ColumnType]:
    """Reads "a:int b c:real". A column with no type is text."""
    types: dict[str, ColumnType] = {
        "": "text",
        "int": "int",
        "long": "long",
        "real": "real",
        "money": "money",
        "date": "date",
    }
    parts = (word.partition(":") for word in specification.split())
    return {name: types[type_name] for name, _, type_name in parts}


X = Table("x", columns("id1:int id2:int id3:int id4 id5 id6 v1:real"))
SMALL = Table("small", columns("id1:int id4 v2:real"))
MEDIUM = Table("medium", columns("id1:int id2:int id4 id5 v2:real"))
BIG = Table("big", columns("id1:int id2:int id3:int id4 id5 id6 v2:real"))
SPARSE_LEFT = Table("sparse_left", X.columns)
SPARSE_RIGHT = Table("sparse_right", BIG.columns)

TICKETS = Table(
    "tickets",
    columns("ticket:int account:int opened:date subject body"),
    quoted=True,
    multiline=True,
)
ACCOUNTS = Table("accounts", columns("account:int company address"), quoted=True, multiline=True)
SALES = Table("sales", columns("sale:int sku day:date quantity:int price:real store"), crlf=True)
PRODUCTS = Table("products", columns("sku product category weight:real"), crlf=True)
VISITS = Table("visits", columns("visit:int url day:date seconds:real"))
PAGES = Table("pages", columns("url section words:int"))
EVENTS = Table("events", columns("event:int member:int day:date action amount:real"))
MEMBERS = Table("members", columns("member:int handle city joined:date"))

LINEITEM = Table(
    "lineitem",
    columns(
        "l_orderkey:int l_partkey:int l_suppkey:int l_linenumber:int l_quantity:money"
        " l_extendedprice:money l_discount:money l_tax:money l_returnflag l_linestatus"
        " l_shipdate:date l_commitdate:date l_receiptdate:date l_shipinstruct l_shipmode l_comment"
    ),
    quoted=True,
)
ORDERS = Table(
    "orders",
    columns(
        "o_orderkey:int o_custkey:int o_orderstatus o_totalprice:money o_orderdate:date"
        " o_orderpriority o_clerk o_shippriority:int o_comment"
    ),
    quoted=True,
)
CUSTOMER = Table(
    "customer",
    columns(
        "c_custkey:int c_name c_address c_nationkey:int c_phone c_acctbal:money c_mktsegment"
        " c_comment"
    ),
    quoted=True,
)

NATION = Table("nation", columns("n_nationkey:int n_name n_regionkey:int n_comment"), quoted=True)
REGION = Table("region", columns("r_regionkey:int r_name r_comment"), quoted=True)
SUPPLIER = Table(
    "supplier",
    columns("s_suppkey:int s_name s_address s_nationkey:int s_phone s_acctbal:money s_comment"),
    quoted=True,
)

TRADES = Table("trades", columns("symbol time:long shares:int"))
QUOTES = Table("quotes", columns("symbol time:long price:real"))
REQUESTS = Table("requests", columns("address:long bytes:int"))
NETWORKS = Table("networks", columns("low:long high:long country"))
AMOUNTS = Table("amounts", columns("entry:int store article amount:int day:date"))

PURCHASES = Table(
    "purchases", columns("purchase:int shopper:int good:int shop:int day:date paid:real")
)
SHOPPERS = Table("shoppers", columns("shopper:int handle city"))
GOODS = Table("goods", columns("good:int product category"))
SHOPS = Table("shops", columns("shop:int district"))

HOT_LEFT = Table("hot_left", columns("key text"))
HOT_RIGHT = Table("hot_right", columns("key text"))
FACTS = Table("facts", columns("a:int b:int value:int"))
LOOKUP_A = Table("lookup_a", columns("a:int text"))
LOOKUP_B = Table("lookup_b", columns("b:int text"))
GROUPS = Table("groups", columns("key text"))

_Q5 = Join(X, BIG, "id3", name="q5", title="Two big sides", target=5, question="q5")
Q5_IN_BUDGET = replace(_Q5, name="q5-64m", title="Two big sides in 64 MiB", budget=SMALL_BUDGET)
_GUARDED = replace(_Q5, target=3, question=None)
Q5_BY_KEY = replace(_GUARDED, name="q5-by-key", title="Two big sides, sorted by key", order="key")

_AS_OF = Query(
    "queries",
    "as-of",
    (TRADES, QUOTES),
    ("symbol", "time", "shares", "price"),
    ("--on", "symbol", "--asof", "time", "--how", "left"),
    name="as-of",
    title="As-of, a third on one key",
    target=3,
)
_RANGES = Query(
    "queries",
    "ranges",
    (REQUESTS, NETWORKS),
    ("address", "bytes", "country"),
    ("--between", "address,low,high"),
    name="ranges",
    title="Points in 200,000 ranges",
    target=2.5,
)


def _sum(query: str, key: str, title: str, target: float) -> Query:
    return Query(
        "queries", query, (AMOUNTS,), (key, "total"), name=query, title=title, target=target
    )


def _tpch(query: str, title: str, tables: tuple[Table, ...], header: str) -> Query:
    name = f"tpch-{query}"
    return Query("tpch", query, tables, tuple(header.split()), name=name, title=title, target=3)


WORKLOADS: dict[str, Workload] = {
    workload.name: workload
    for workload in (
        Join(X, SMALL, "id1", name="q1", title="Small side, integer", target=5, question="q1"),
        Join(X, MEDIUM, "id2", name="q2", title="Medium side, integer", target=5, question="q2"),
        Join(
            X, MEDIUM, "id2", "left", name="q3", title="Left join, integer", target=5, question="q3"
        ),
        Join(X, MEDIUM, "id5", name="q4", title="Medium side, string", target=5, question="q4"),
        Join(
            X,
            MEDIUM,
            "id5",
            "left",
            name="q4-left",
            title="Left join, string",
            target=5,
            question="q4-left",
        ),
        _Q5,
        Q5_IN_BUDGET,
        Join(
            SPARSE_LEFT,
            SPARSE_RIGHT,
            "id3",
            name="sparse",
            title="Two big sides, 1% match",
            target=5,
            question="q5",
        ),
        Join(
            TICKETS,
            ACCOUNTS,
            "account",
            name="quoted",
            title="Quoted text",
            target=5,
            question="quoted",
        ),
        Join(
            SALES, PRODUCTS, "sku", name="crlf", title="CRLF line ends", target=5, question="crlf"
        ),
        Join(
            VISITS,
            PAGES,
            "url",
            name="long-keys",
            title="URLs as keys",
            target=5,
            question="long-keys",
        ),
        Join(EVENTS, MEMBERS, "member", name="skew", title="Zipf keys", target=5, question="skew"),
        Join(
            X,
            MEDIUM,
            "id2",
            "left",
            name="lookup-in-order",
            title="A lookup in the left order",
            target=4,
            order="left",
            most_memory=48 * MIB,
        ),
        replace(
            _GUARDED, name="q5-in-order", title="Two big sides in the left order", order="left"
        ),
        Q5_BY_KEY,
        replace(
            _GUARDED, name="q5-validated", title="Two big sides, checked to be 1:1", one_to_one=True
        ),
        Query(
            None,
            "star",
            (PURCHASES, SHOPPERS, GOODS, SHOPS),
            tuple({**PURCHASES.columns, **SHOPPERS.columns, **GOODS.columns, **SHOPS.columns}),
            ("--on", "shopper", "--how", "left"),
            (("--on", "good"), ("--on", "shop")),
            name="star",
            title="One big table and three lookups",
            target=3.5,
        ),
        _AS_OF,
        replace(_AS_OF, name="as-of-32m", title="The same in 32 MiB", target=1, budget=32 * MIB),
        _RANGES,
        replace(
            _RANGES, name="ranges-disjoint", title="The same, with peers told that none overlap"
        ),
        _sum("sum-few", "store", "Sums over 100 keys", 2),
        _sum("sum-many", "article", "Sums over 100,000 keys", 2),
        _sum("sum-distinct", "entry", "Sums over distinct keys", 1.5),
        _tpch(
            "q3",
            "Shipping priority",
            (CUSTOMER, ORDERS, LINEITEM),
            "l_orderkey revenue o_orderdate o_shippriority",
        ),
        _tpch(
            "q5",
            "Local supplier volume",
            (REGION, NATION, SUPPLIER, CUSTOMER, ORDERS, LINEITEM),
            "n_name revenue",
        ),
        _tpch(
            "q10",
            "Returned items",
            (NATION, CUSTOMER, ORDERS, LINEITEM),
            "c_custkey c_name revenue c_acctbal n_name c_address c_phone c_comment",
        ),
        _tpch(
            "q12", "Shipping modes", (ORDERS, LINEITEM), "l_shipmode high_line_count low_line_count"
        ),
    )
}

WORKLOADS |= {
    f"{name}-parquet": replace(
        query,
        name=f"{name}-parquet",
        title=f"{query.title}, from Parquet",
        tables=tuple(replace(table, parquet=True) for table in query.tables),
        target=1,
    )
    for name, query in WORKLOADS.items()
    if isinstance(query, Query) and query.program == "tpch"
}

KEY_SHAPES = {
    shape: Join(
        Table(f"keys_{shape}_left", columns("key v1:real")),
        Table(f"keys_{shape}_right", columns("key v2:real")),
        "key",
        name=f"keys-{shape}",
        title=title,
    )
    for shape, title in (
        ("random", "Random"),
        ("prefix", "Long shared prefix"),
        ("bits", "Few bits differ"),
    )
}
