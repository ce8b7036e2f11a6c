"""Spark and the command read each other's Parquet."""

import os
import subprocess
from pathlib import Path


def test_spark_reads_its_own_rows_back(tmp_path, monkeypatch):
    monkeypatch.delenv("HADOOP_CONF_DIR", raising=False)  # or paths would be on HDFS
    mrjoin = Path(os.environ["MRJOIN_BUILD"]) / "mrjoin"
    script = Path(__file__).with_name("spark_parquet.py")
    options = ["--master=local[1]", "--conf=spark.ui.enabled=false"]
    command = ["spark-submit", *options, script, mrjoin, tmp_path]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, text=True)
    assert ran.returncode == 0, ran.stdout[-3000:]
