"""Spark writes a table, the command joins it here and on Spark, and Spark must find its rows.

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
    "element_at(array('a/b c', 'é=%', null), cast(id % 3 + 1 as int)) as day",
    "named_struct('name', string(id), 'counts', map(string(id % 3), id)) as record",
)
FILTERS = ("true", "cents < -249", "wide > 1e23", "real = 0", "real > 1", "text like '%é77'")

mrjoin, folder = sys.argv[1], Path(sys.argv[2])
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "1").getOrCreate()
rows = spark.range(8000, numPartitions=2).selectExpr(*COLUMNS)
rows.write.partitionBy("day").parquet(str(folder / "a"))
(folder / "b").write_text("k,name\n1,one\n")


def rows_of(table: DataFrame, condition: str) -> list[str]:
    table = table.drop("name").where(condition)
    return sorted(row[0] for row in table.selectExpr("to_json(struct(*))").collect())


# In memory, no filter goes by statistics.
source = spark.read.parquet(str(folder / "a")).localCheckpoint()
expected = [rows_of(source, condition) for condition in FILTERS]
assert all(expected)
runs = {
    "copied.parquet": ["--strategy=map-side", "--threads=1", "-o"],
    "encoded.parquet": ["--strategy=reduce-side", "--threads=1", "-o"],
    "folders": [
        *("--runner=spark", "--engine-option=--master=local[1]", "--strategy=reduce-side"),
        *("--reducers=2", "--output-format=parquet", "--partition-by=day", "--output-dir"),
    ],
}
for output, options in runs.items():
    command = [mrjoin, "-q", "--on=k", "--how=left", "a", "b", *options, output]
    subprocess.run(command, cwd=folder, check=True)
    for condition, theirs in zip(FILTERS, expected, strict=True):
        ours = rows_of(spark.read.parquet(str(folder / output)), condition)
        assert ours == theirs, (output, condition, len(ours), len(theirs))
