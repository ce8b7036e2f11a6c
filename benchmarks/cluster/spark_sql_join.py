"""Spark's own way to join LEFT and RIGHT on id3, into OUTPUT. Columns stay text."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "4").getOrCreate()
left, right = (spark.read.csv(path, header=True) for path in sys.argv[1:3])
right = right.withColumnsRenamed({name: f"{name}_right" for name in right.columns})
joined = left.join(right, left["id3"] == right["id3_right"]).drop("id3_right")
joined.write.csv(sys.argv[3])
