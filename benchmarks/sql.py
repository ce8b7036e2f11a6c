"""Each workload as a query that both DuckDB and ClickHouse accept."""

from collections.abc import Callable

from workloads import Join, Table, Workload

# Dates are plain literals, so that they compare with date columns and with text columns.
TPCH_QUERIES = {
    "q3": """
        SELECT l_orderkey,
               CAST(round(sum(l_extendedprice * (1 - l_discount)), 4) AS DECIMAL(18, 4)) AS revenue,
               o_orderdate, o_shippriority
        FROM {lineitem} AS l
        JOIN (SELECT o_orderkey, o_orderdate, o_shippriority
              FROM {orders} AS o JOIN {customer} AS c ON o_custkey = c_custkey
              WHERE c_mktsegment = 'BUILDING' AND o_orderdate < '1995-03-15') AS building
          ON l_orderkey = o_orderkey
        WHERE l_shipdate > '1995-03-15'
        GROUP BY l_orderkey, o_orderdate, o_shippriority
        ORDER BY revenue DESC, o_orderdate
        LIMIT 10""",
    "q12": """
        SELECT l_shipmode,
               sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END)
                 AS high_line_count,
               sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 0 ELSE 1 END)
                 AS low_line_count
        FROM {orders} AS o JOIN {lineitem} AS l ON o_orderkey = l_orderkey
        WHERE l_shipmode IN ('MAIL', 'SHIP')
          AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
          AND l_receiptdate >= '1994-01-01' AND l_receiptdate < '1995-01-01'
        GROUP BY l_shipmode
        ORDER BY l_shipmode""",
}


def literal(value: object) -> str:
    return "'" + str(value).replace("'", "''") + "'"


def query(workload: Workload, scan: Callable[[Table], str]) -> str:
    """`scan` gives the engine's expression for reading a table."""
    if not isinstance(workload, Join):
        scans = {table.name: scan(table) for table in workload.tables}
        return TPCH_QUERIES[workload.query].format(**scans)
    outputs = [f'l."{name}" AS "{name}"' for name in workload.left.columns]
    outputs += [f'r."{name}" AS "{alias}"' for name, alias in workload.right_outputs.items()]
    return (
        f"SELECT {', '.join(outputs)} FROM {scan(workload.left)} AS l"
        f" {workload.how.upper()} JOIN {scan(workload.right)} AS r"
        f' ON l."{workload.key}" = r."{workload.key}"'
    )
