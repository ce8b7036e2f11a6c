import os
from pathlib import Path

from clusters import call


def test_hadoop_reads_what_mrjoin_writes(hadoop, tmp_path):
    call(Path(os.environ["MRJOIN_BUILD"]) / "tests/cluster_sequence_files", tmp_path)
    # Hadoop's zstd needs its native library, which is not among its jars.
    files = [f"file://{path}" for path in tmp_path.iterdir() if "zstd" not in path.name]
    assert len(files) == 9
    rows = "".join(
        f"{-row}\t{'v' * (600_000 if row == 700 else row % 300)}\n" for row in range(3000)
    )
    is_same = call("hadoop", "fs", "-text", *files).stdout == rows * len(files)
    assert is_same
