"""The work of the pipelines section, by a peer: pipeline_peers.py ENGINE WORK FORM FOLDER [MIB].

It writes into the working directory, and prints the seconds of the work alone. FORM is `text` to
leave unparsed what is only passed on, or `typed`.
"""

import sys
import time
from pathlib import Path

import duckdb
import polars as pl

NUMBERS = ("id", "customer", "product", "store")
COLUMNS = {
    "orders": ("id", "placed", "customer", "product", "store", "currency", "status", "amount"),
    "customers": ("id", "name", "segment"),
    "products": ("id", "name", "category"),
    "stores": ("id", "name", "region"),
    "rates": ("currency", "euros"),
}
COLUMNS["clean_orders"] = COLUMNS["orders"]
ORDER = ("id", "customer", "product", "store", "currency", "amount")
SORTED = ("id", "customer", "product", "store", "currency", "status", "amount")


def with_duckdb(work: str, is_typed: bool, folder: Path, mebibytes: int) -> None:
    def scan(table: str, decimal: str = "", more: str = "") -> str:
        types = {
            name: "INTEGER" if is_typed and name in NUMBERS else "VARCHAR"
            for name in COLUMNS[table]
        }
        if decimal:
            types[COLUMNS[table][-1]] = f"DECIMAL({decimal})"
        # Its default read buffers alone would fill a small memory limit.
        buffers = ", buffer_size = 1048576, max_line_size = 65536" if mebibytes else ""
        return (
            f"read_csv('{folder}/{table}.csv', header = true, auto_detect = false, delim = ',',"
            f" quote = '', escape = '', columns = {types}{buffers}{more})"
        )

    def write(query: str, name: str) -> None:
        connection.execute(f"COPY ({query}) TO '{name}' (FORMAT csv, HEADER, QUOTE '')")

    connection = duckdb.connect(config={"preserve_insertion_order": work == "sort"})
    connection.execute("SET enable_progress_bar = false")
    # It has no row counts for CSV, whereas each query here names the smaller side last.
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    if mebibytes:
        connection.execute(f"SET memory_limit = '{mebibytes}MiB'")
    if work == "plain":
        write(
            f"SELECT o.id, segment, amount FROM {scan('clean_orders')} o"
            f" JOIN {scan('customers')} c ON customer = c.id WHERE status = 'paid'",
            "output.csv",
        )
    elif work == "sort":
        orders = scan("clean_orders", "15, 2")
        write(f"SELECT {', '.join(SORTED)} FROM {orders} ORDER BY amount", "output.csv")
    else:
        orders = scan("orders", "14, 2", ", store_rejects = true")
        connection.execute(
            f"CREATE TEMP TABLE sales AS SELECT {', '.join(f'o.{name}' for name in ORDER)},"
            " segment, category, region, round(amount * r.euros, 2) AS euros"
            f" FROM {orders} o LEFT JOIN {scan('customers')} c ON customer = c.id"
            f" JOIN {scan('products')} p ON product = p.id JOIN {scan('stores')} s ON store = s.id"
            f" JOIN {scan('rates', '5, 4')} r USING (currency)"
        )
        known = "FROM sales WHERE segment IS NOT NULL"
        write(f"SELECT id, customer, segment, category, region, euros {known}", "sales.csv")
        write(f"SELECT {', '.join(ORDER)} FROM sales WHERE segment IS NULL", "unmatched.csv")
        connection.execute("COPY (SELECT line, csv_line FROM reject_errors) TO 'rejects.csv'")
        write(
            "SELECT region, sum(euros), count(DISTINCT customer), median(euros::DOUBLE)"
            f" {known} GROUP BY region ORDER BY region",
            "totals.csv",
        )


def with_polars(work: str, is_typed: bool, folder: Path, _: int) -> None:
    def scan(table: str, scale: int = 0) -> pl.LazyFrame:
        types: dict[str, pl.DataType] = {
            name: pl.Int32() if is_typed and name in NUMBERS else pl.String()
            for name in COLUMNS[table]
        }
        if scale:
            types[COLUMNS[table][-1]] = pl.Decimal(15, scale)
        return pl.scan_csv(folder / f"{table}.csv", schema=types, quote_char=None)

    def lookup(table: str, key: str) -> pl.LazyFrame:
        return scan(table).select(pl.col("id").alias(key), COLUMNS[table][-1])

    if work == "plain":
        paid = scan("clean_orders").filter(pl.col("status") == "paid")
        joined = paid.join(lookup("customers", "customer"), on="customer")
        joined.select("id", "segment", "amount").sink_csv("output.csv", maintain_order=False)
        return
    if work == "sort":
        scan("clean_orders", 2).select(SORTED).sort("amount").sink_csv("output.csv")
        return
    # It has no file of rejects, so the amounts are read as text and converted here.
    orders = scan("orders").with_columns(
        money=pl.col("amount").cast(pl.Decimal(15, 2), strict=False)
    )
    found = orders.drop_nulls("money").join(
        lookup("customers", "customer"), on="customer", how="left"
    )
    euros = pl.col("money").cast(pl.Decimal(38, 6)) * pl.col("euros")
    sales = (
        found.drop_nulls("segment")
        .join(lookup("products", "product"), on="product")
        .join(lookup("stores", "store"), on="store")
        .join(scan("rates", 4), on="currency")
        .with_columns(euros=euros.round(2, mode="half_away_from_zero").cast(pl.Decimal(15, 2)))
        .select("id", "customer", "segment", "category", "region", "euros")
    )
    totals = sales.group_by("region").agg(
        pl.sum("euros"), pl.n_unique("customer"), median=pl.col("euros").cast(pl.Float64).median()
    )
    outputs = {
        "sales.csv": sales,
        "unmatched.csv": found.filter(pl.col("segment").is_null()).select(ORDER),
        "rejects.csv": orders.filter(pl.col("money").is_null()).drop("money"),
        "totals.csv": totals.sort("region"),
    }
    sinks = [
        frame.sink_csv(name, lazy=True, maintain_order=name == "totals.csv")
        for name, frame in outputs.items()
    ]
    pl.collect_all(sinks, engine="streaming")


def main() -> None:
    engine, work, form, folder, *limit = sys.argv[1:]
    run = {"duckdb": with_duckdb, "polars": with_polars}[engine]
    start = time.perf_counter()
    run(work, form == "typed", Path(folder), int(limit[0]) if limit else 0)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
