"""Spark's own way to join LEFT and RIGHT on KEY, into OUTPUT. Columns of CSV stay text."""

import sys

from pyspark.sql import SparkSession

key, *inputs, output = sys.argv[1:]
is_text = inputs[0].endswith(".csv")
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "4").getOrCreate()
left, right = (
    spark.read.csv(path, header=True) if is_text else spark.read.parquet(path) for path in inputs
)
right = right.withColumnsRenamed({name: f"{name}_right" for name in left.columns})
joined = left.join(right, left[key] == right[f"{key}_right"]).drop(f"{key}_right")
joined.write.save(output, format="csv" if is_text else "parquet")
