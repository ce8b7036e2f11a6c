"""Spark writes a table, the command joins it, and Spark must read its own rows in the result.

usage: spark_parquet.py MRJOIN FOLDER
"""

import subprocess
import sys
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession

COLUMNS = (
    "id as k",
    "cast(id % 7 as tinyint) as small",
    "if(id % 9 = 0, null, concat(repeat('é', 40), id)) as text",
    "cast((id - 2000) / 8 as decimal(9, 3)) as cents",
    "cast((id - 2000) * 1e20 as decimal(30, 2)) as wide",
    "if(id = 5, double('nan'), (id - 9) * -0.0d) as real",
    "timestamp_micros(id * 999999999999) as at",
    "if(id % 5 = 0, null, array(id, null)) as list",
    "named_struct('name', string(id), 'counts', map(string(id % 3), id)) as record",
)
FILTERS = ("true", "cents < -249", "wide > 1e23", "real = 0", "real > 1", "text like '%é77'")

mrjoin, folder = sys.argv[1], Path(sys.argv[2])
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "1").getOrCreate()
spark.range(4000, numPartitions=2).selectExpr(*COLUMNS).write.parquet(str(folder / "a"))
(folder / "b").write_text("k,name\n1,one\n")


def rows_of(table: DataFrame, condition: str) -> list[str]:
    table = table.drop("name").where(condition)
    return sorted(row[0] for row in table.selectExpr("to_json(struct(*))").collect())


# In memory, no filter goes by statistics.
source = spark.read.parquet(str(folder / "a")).localCheckpoint()
expected = [rows_of(source, condition) for condition in FILTERS]
assert all(expected)
for strategy in ("map-side", "reduce-side"):  # the first copies chunks, and the second encodes them
    options = ["-q", "--on=k", "--how=left", "--threads=1", f"--strategy={strategy}"]
    output = f"{strategy}.parquet"
    subprocess.run([mrjoin, *options, "a", "b", "-o", output], cwd=folder, check=True)
    for condition, theirs in zip(FILTERS, expected, strict=True):
        ours = rows_of(spark.read.parquet(str(folder / output)), condition)
        assert ours == theirs, (strategy, condition, len(ours), len(theirs))
